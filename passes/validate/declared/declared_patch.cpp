#include "passes/validate/declared/declared_patch.h"

#include "support/error.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace mixtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KeptText, patched, original, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeclaredFile, path, original, patched, kept)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchFault, configuration, command, path, line, effect)

namespace {

std::string to_bytes(const nlohmann::json &value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

template <class Value> Value from_bytes(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<Value>();
  } catch (const nlohmann::json::exception &error) {
    throw Error(Status::usage, std::string("mixtune and its analyzer do not understand each other: ") + error.what(),
                {}, "install both from one build");
  }
}

} // namespace

DeclaredPatch declare_patch(const Model &model, std::span<const std::string> sources,
                            std::span<const ChangedFile> changes) {
  DeclaredPatch patch;
  for (const ChangedFile &change : changes)
    patch.push_back({change.path, change.file == none ? "" : sources[change.file], change.text, change.kept});
  for (const FileId file : model.files.ids())
    if (model.files[file].editable && std::ranges::count(changes, file, &ChangedFile::file) == 0)
      patch.push_back({.path = model.files[file].path, .original = sources[file]});
  return patch;
}

std::string encode(const DeclaredPatch &patch) { return to_bytes(patch); }
std::string encode(const std::vector<PatchFault> &faults) { return to_bytes(faults); }
DeclaredPatch decode_patch(std::string_view bytes) { return from_bytes<DeclaredPatch>(bytes); }
std::vector<PatchFault> decode_faults(std::string_view bytes) { return from_bytes<std::vector<PatchFault>>(bytes); }

} // namespace mixtune
