// Adds up a CUDA program's kernels and transfers through CUPTI. The driver loads it by CUDA_INJECTION64_PATH.
// mixtune carries this text, and builds it with the user's toolkit.
//
// Each process writes one file into the folder MIXTUNE_TRACE_DIR. Its first line has the seconds in transfers. Each
// other line has a kernel's name, launches, threads and seconds.
#include <cstdlib>
#include <cupti.h>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <unistd.h>

namespace {

struct Kernel {
  double launches = 0;
  double threads = 0;
  double seconds = 0;
};

struct Totals {
  std::mutex mutex;
  std::map<std::string, Kernel> kernels;
  double transfer_seconds = 0;
};

/// Never destroyed, because CUPTI's thread outlives static objects.
Totals &totals() {
  static auto *const all = new Totals;
  return *all;
}

/// A record that was flushed before it was complete has no times.
template <class Record> double duration(const Record &record) {
  return record.start == 0 || record.end < record.start ? 0 : static_cast<double>(record.end - record.start) * 1e-9;
}

/// Later versions of these records keep the fields that are read here in their places.
void add(const CUpti_Activity *record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto &launch = *reinterpret_cast<const CUpti_ActivityKernel4 *>(record);
    Kernel &kernel = totals().kernels[launch.name == nullptr ? "?" : launch.name];
    kernel.launches += 1;
    kernel.threads += 1.0 * launch.gridX * launch.gridY * launch.gridZ * launch.blockX * launch.blockY * launch.blockZ;
    kernel.seconds += duration(launch);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto &copy = *reinterpret_cast<const CUpti_ActivityMemcpy *>(record);
    if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH)
      totals().transfer_seconds += duration(copy);
  }
}

void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *size = size_t{4} << 20U;
  *buffer = new uint8_t[*size];
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t *buffer, size_t /*size*/, size_t used) {
  const std::lock_guard<std::mutex> lock(totals().mutex);
  CUpti_Activity *record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) add(record);
  delete[] buffer;
}

/// A reset drops the records that have not been handed over.
void CUPTIAPI flush_before_reset(void * /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*call*/,
                                 const void *data) {
  if (static_cast<const CUpti_CallbackData *>(data)->callbackSite == CUPTI_API_ENTER) cuptiActivityFlushAll(0);
}

bool watch_resets() {
  CUpti_SubscriberHandle subscriber = nullptr;
  return cuptiSubscribe(&subscriber, flush_before_reset, nullptr) == CUPTI_SUCCESS &&
         cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                             CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020) == CUPTI_SUCCESS;
}

void write_totals() {
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const char *folder = std::getenv("MIXTUNE_TRACE_DIR");
  if (folder == nullptr) return;
  const std::lock_guard<std::mutex> lock(totals().mutex);
  std::ofstream out(folder + ("/" + std::to_string(getpid())));
  out.imbue(std::locale::classic());
  out << totals().transfer_seconds << '\n';
  for (const auto &each : totals().kernels)
    out << each.first << ' ' << each.second.launches << ' ' << each.second.threads << ' ' << each.second.seconds
        << '\n';
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver asks for this name.
extern "C" int InitializeInjection() {
  static const bool started = cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) == CUPTI_SUCCESS &&
                              cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
                              cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS && watch_resets() &&
                              std::atexit(write_totals) == 0;
  return started ? 1 : 0;
}
