PACKAGES += libmd-dev
