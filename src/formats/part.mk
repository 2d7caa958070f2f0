PACKAGES += libzip-dev libexpat1-dev
