// Stands in for CUPTI: on a flush it hands over three launches, in the records of the toolkit at hand. Under
// RESETS, the device is reset as the program ends, which drops what has not been flushed.
#include <cupti.h>
#include <stdlib.h>

#if CUPTI_API_VERSION >= 130000
using Launch = CUpti_ActivityKernel10;
#else
using Launch = CUpti_ActivityKernel9;
#endif

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled;
static CUpti_CallbackFunc subscribed;
static bool watches_resets;

static Launch launch(const char *name, uint64_t seconds) {
  Launch record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = name;
  record.start = 5;
  record.end = 5 + seconds * 1000000000;
  record.gridX = record.blockX = 256;
  record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  return record;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc ask,
                                           CUpti_BuffersCallbackCompleteFunc tell) {
  request = ask;
  complete = tell;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  enabled |= kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && !getenv("NO_RECORDS");
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc callback, void *) {
  subscribed = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId call) {
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && call == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020)
    watches_resets = enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  if (getenv("RESETS")) {
    unsetenv("RESETS");
    CUpti_CallbackData entering{};
    entering.callbackSite = CUPTI_API_ENTER;
    if (watches_resets)
      subscribed(nullptr, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020, &entering);
    enabled = false;
  }
  uint8_t *buffer;
  size_t size, most;
  request(&buffer, &size, &most);
  Launch *records = reinterpret_cast<Launch *>(buffer);
  records[0] = records[2] = launch("_ZN5fluid7shallowIdEEvPT_", 400);
  records[1] = launch("_Z4deepPdi", 200);
  complete(nullptr, 0, buffer, size, enabled ? 3 * sizeof(Launch) : 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
  uint8_t *next = *record ? reinterpret_cast<uint8_t *>(*record) + sizeof(Launch) : buffer;
  *record = reinterpret_cast<CUpti_Activity *>(next);
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
