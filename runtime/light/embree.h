// Embree, loaded on first use, with the differences between versions 3 and 4 smoothed over.
#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define EMBREE_LIBRARY "libembree4.so.4"
#else
#include <embree3/rtcore.h>
#define EMBREE_LIBRARY "libembree3.so.3"
#endif

#include "base/lazy.h"

// clang-format off
#define EMBREE_FUNCTIONS(X) \
    X(rtcNewDevice) X(rtcReleaseDevice) X(rtcGetDeviceError) X(rtcNewScene) X(rtcReleaseScene) \
    X(rtcSetSceneFlags) X(rtcCommitScene) X(rtcNewGeometry) X(rtcCommitGeometry) X(rtcReleaseGeometry) \
    X(rtcAttachGeometryByID) X(rtcSetNewGeometryBuffer) X(rtcSetGeometryUserData) \
    X(rtcSetGeometryUserPrimitiveCount) X(rtcSetGeometryBoundsFunction) X(rtcSetGeometryIntersectFunction) \
    X(rtcSetGeometryOccludedFunction) X(rtcSetGeometryInstancedScene) X(rtcSetGeometryTransform) \
    X(rtcIntersect1) X(rtcIntersect16) X(rtcOccluded1) X(rtcOccluded16)
// clang-format on

typedef struct {
#define X(function) __typeof__(&function) function;
    EMBREE_FUNCTIONS(X)
#undef X
} Embree;

static inline void load_embree(Embree *embree) {
#define X(function) embree->function = LAZY(EMBREE_LIBRARY, function);
    EMBREE_FUNCTIONS(X)
#undef X
}

// `context` is what callbacks get. Rays in packets are coherent, and single ones are not.
#if RTC_VERSION_MAJOR >= 4
typedef struct RTCRayQueryContext EmbreeContext;
#define EMBREE_CONTEXT(coherent)                                                                             \
    {                                                                                                        \
        .instID = { RTC_INVALID_GEOMETRY_ID }                                                                \
    }
#define EMBREE_ARGUMENTS(Kind, coherent, context_, rays)                                                     \
    rays, &(struct RTC##Kind##Arguments) {                                                                   \
        .flags = (coherent) ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT,                   \
        .feature_mask = RTC_FEATURE_FLAG_ALL, .context = (context_)                                          \
    }
#else
typedef struct RTCIntersectContext EmbreeContext;
#define EMBREE_CONTEXT(coherent)                                                                             \
    {                                                                                                        \
        .flags = (coherent) ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT,   \
        .instID = {                                                                                          \
            RTC_INVALID_GEOMETRY_ID                                                                          \
        }                                                                                                    \
    }
#define EMBREE_ARGUMENTS(Kind, coherent, context, rays) context, rays
#endif
