PACKAGES += libembree-dev libpng-dev libstb-dev libsundials-dev
# LeakSanitizer can misjudge where the thread-local storage of a library loaded late lies, and then crashes
# on Embree's threads.
export ASAN_OPTIONS += intercept_tls_get_addr=0
