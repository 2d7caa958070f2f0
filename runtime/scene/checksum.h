// Tells whether a scene has changed, without keeping it.
#pragma once

#include "scene/scene.h"

uint64_t checksum_add(uint64_t checksum, const void *bytes, size_t size);

// Over all that light depends on. It reads padding too, so equal scenes can differ in it, if rarely.
uint64_t scene_checksum(const Scene *scene);
