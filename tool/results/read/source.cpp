#include "tool/results/read/source.h"

#include "support/error.h"
#include "support/globs.h"
#include "tool/results/read/fortran_records.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace mixtune {

namespace {

// The files that runtime/mixtune.h writes.
constexpr std::string_view records_name = "mixtune-records.bin";
constexpr std::string_view seconds_name = "mixtune-nanoseconds.txt";

std::string source_name(const Check &check, const RunFiles &run) {
  if (!check.source.empty()) return check.source;
  const bool for_text =
      !check.pattern.empty() || !check.ignore.empty() || !check.command.empty() || check.encoding != Encoding::by_name;
  return !for_text && std::filesystem::exists(run.folder / records_name) ? "recorded" : "stdout";
}

/// Several files, one open at a time. A word between them keeps a number from passing to the next file unseen.
class SeriesStream : public Stream {
public:
  using File = std::function<std::unique_ptr<Stream>()>;

  explicit SeriesStream(std::vector<File> files) : files_(std::move(files)), open_(files_[0]()) {}

  const Token *next() override {
    if (std::exchange(between_, false)) open_ = files_[++index_]();
    if (const Token *token = open_->next()) return token;
    between_ = index_ + 1 < files_.size();
    return between_ ? &end_of_file_ : nullptr;
  }

  [[nodiscard]] std::string place() const override { return open_->place(); }

private:
  std::vector<File> files_;
  std::unique_ptr<Stream> open_;
  std::size_t index_ = 0;
  bool between_ = false;
  Token end_of_file_{.text = "the end of the file"};
};

} // namespace

std::filesystem::path source_path(const Check &check, const RunFiles &run) {
  const std::string name = source_name(check, run);
  if (name == "stdout") return run.out;
  if (name == "stderr") return run.err;
  return run.folder / (name == "recorded" ? records_name : name);
}

std::optional<double> recorded_seconds(const RunFiles &run) {
  // Each process of a launcher adds a line, and the slowest sets the pace.
  std::ifstream in(run.folder / seconds_name);
  std::optional<double> longest;
  for (long long nanoseconds = 0; in >> nanoseconds;)
    longest = std::max(longest.value_or(0), static_cast<double>(nanoseconds) * 1e-9);
  return longest;
}

bool is_from_header(std::string_view name) { return name == records_name || name == seconds_name; }

std::vector<ResultFile> source_files(const Check &check, const RunFiles &run) {
  const ResultFile literal{source_path(check, run), source_name(check, run)};
  if (!is_glob(check.source) || std::filesystem::exists(literal.path)) return {literal};
  std::vector<ResultFile> files;
  for (const std::string &name : files_fitting(check.source, run.folder))
    if (!is_from_header(name)) files.push_back({run.folder / name, name});
  return files.empty() ? std::vector{literal} : files;
}

CheckSource::CheckSource(const Check &given, const RunFiles &original) : check(given), rules(given) {
  check.source = source_name(given, original);
  originals_ = files(original);
  for (const ResultFile &file : originals_) forms_.push_back(form_for(file));
}

Form CheckSource::form_for(const ResultFile &original) const {
  if (!check.records.empty()) return Form::fortran;
  if (check.source == "recorded") return Form::binary;
  if (check.encoding == Encoding::text) return Form::text;
  if (check.encoding == Encoding::npy) return Form::npy;
  if (check.encoding != Encoding::by_name) return Form::binary;
  if (original.name.ends_with(".npy")) return Form::npy;
  if (check.source == "stdout" || check.source == "stderr" || rules.pattern || rules.marks_given) return Form::text;
  const Form form = form_of(original.path);
  // `ignore` may leave out the lines of a text that hold other bytes.
  const bool is_other = form == Form::binary || form == Form::fortran;
  if (is_other && check.ignore.empty() && check.command.empty() && is_readable(original)) throw unknown_form(original);
  return is_other ? Form::text : form;
}

bool CheckSource::is_text() const { return std::ranges::count(forms_, Form::text) > 0; }

std::vector<ResultFile> CheckSource::text_files(const RunFiles &run) const {
  const std::vector<ResultFile> all = files(run);
  std::vector<ResultFile> texts;
  for (std::size_t i = 0; i < std::min(all.size(), forms_.size()); ++i)
    if (forms_[i] == Form::text) texts.push_back(all[i]);
  return texts;
}

std::vector<ResultFile> CheckSource::paired_files(const RunFiles &run) const {
  std::vector<ResultFile> found = files(run);
  if (found.size() == originals_.size()) return found;
  const std::size_t count = std::filesystem::exists(found[0].path) ? found.size() : 0;
  throw Error(Status::original_failed,
              fmt::format("the number of files that fit is {}, and the original's is {}", count, originals_.size()),
              check.source);
}

bool CheckSource::has_same_bytes(const RunFiles &first, const RunFiles &second) const {
  return std::ranges::equal(paired_files(first), paired_files(second), same_bytes);
}

std::unique_ptr<Stream> CheckSource::open(const RunFiles &run) const {
  std::vector<ResultFile> all = paired_files(run);
  if (std::ranges::count(forms_, Form::vtk_index) == std::ssize(forms_))
    throw Error(Status::original_failed, "only lists other VTK files, and holds none of their data", originals_[0].name,
                describe_form(originals_[0].path).hint);
  if (all.size() == 1) return open_file(all[0], 0);
  std::vector<SeriesStream::File> series;
  for (std::size_t i = 0; i < all.size(); ++i)
    if (forms_[i] != Form::vtk_index) series.emplace_back([this, file = all[i], i] { return open_file(file, i); });
  return std::make_unique<SeriesStream>(std::move(series));
}

std::unique_ptr<Stream> CheckSource::open_file(const ResultFile &file, std::size_t index) const {
  const std::filesystem::path &original = originals_[index].path;
  switch (forms_[index]) {
  case Form::text: return rules.pattern ? open_matches(file, rules) : open_text(file, rules);
  case Form::npy: return open_npy(file);
  case Form::hdf5: return open_datasets("hdf5", file, original, check, rules);
  case Form::netcdf: return open_datasets("netcdf", file, original, check, rules);
  case Form::vtk:
  case Form::vtk_index: return open_datasets("vtk", file, original, check, rules);
  case Form::fortran: return open_fortran_records(file, check);
  case Form::binary: break;
  }
  if (check.of_float_build && check.encoding == Encoding::float64 && is_readable(file) &&
      2 * std::filesystem::file_size(file.path) == std::filesystem::file_size(original))
    return open_raw(file, Encoding::float32);
  if (check.source != "recorded") return open_raw(file, check.encoding);
  if (!std::filesystem::exists(file.path))
    throw Error(Status::original_failed, "the program recorded nothing", file.name,
                "include <mixtune.h>, and call MIXTUNE_RECORD or MIXTUNE_RECORD_ARRAY");
  return open_recorded(file);
}

} // namespace mixtune
