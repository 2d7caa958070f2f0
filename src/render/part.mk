PACKAGES += fonts-dejavu-core
