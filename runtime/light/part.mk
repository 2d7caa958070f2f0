PACKAGES += libembree-dev libpng-dev libstb-dev
