PACKAGES += fonts - dejavu - core
