#include "tool/results/reader/vtk_layout.h"

#include "tool/results/reader/output.h"

#include <expat.h>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <memory>

namespace mixtune {

namespace {

class LayoutParser {
public:
  explicit LayoutParser(const std::string &path)
      : in_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(), [](void *self, const char *tag, const char **pairs) { of(self).start(tag, pairs); },
        [](void *self, const char *) { of(self).end(); });
    XML_SetCharacterDataHandler(parser_.get(), [](void *self, const char *, int) { of(self).content(); });
    XML_SetCommentHandler(parser_.get(), [](void *self, const char *) { of(self).in_content_ = false; });
  }

  VtkLayout parse() && {
    std::string block(std::size_t{1} << 16, '\0');
    while (in_ && !layout_.appended) {
      in_.read(block.data(), std::ssize(block));
      if (XML_Parse(parser_.get(), block.data(), static_cast<int>(in_.gcount()), in_ ? 0 : 1) == XML_STATUS_OK ||
          layout_.appended)
        continue;
      const XML_Error error = XML_GetErrorCode(parser_.get());
      if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN) throw unreadable("is cut short");
      throw unreadable(fmt::format("is not valid XML in line {}: {}", XML_GetCurrentLineNumber(parser_.get()),
                                   XML_ErrorString(error)));
    }
    if (layout_.appended) find_appended_data();
    return std::move(layout_);
  }

private:
  static LayoutParser &of(void *self) { return *static_cast<LayoutParser *>(self); }

  [[nodiscard]] ByteRange event() const {
    const auto begin = static_cast<std::uint64_t>(XML_GetCurrentByteIndex(parser_.get()));
    return {begin, begin + XML_GetCurrentByteCount(parser_.get())};
  }

  void start(const char *tag, const char **pairs) {
    in_content_ = false;
    VtkElement element{.tag = tag};
    for (; *pairs != nullptr; pairs += 2) element.attributes[pairs[0]] = pairs[1];
    // The file and its data set are in every path, so they are left out of it.
    for (std::size_t depth = 2; depth < open_.size(); ++depth)
      if (const std::string &outer = layout_.elements[open_[depth]].tag; outer != "Piece")
        element.folder += outer + "/";
      else if (pieces_ > 1)
        element.folder += fmt::format("Piece {}/", pieces_);
    if (element.tag == "Piece") ++pieces_;
    if (element.tag == "AppendedData") {
      // What follows may be raw bytes, and so no XML.
      layout_.appended = {event().end, size_};
      layout_.appended_base64 = element.get("encoding") == "base64";
      XML_StopParser(parser_.get(), XML_FALSE);
    }
    open_.push_back(layout_.elements.size());
    layout_.elements.push_back(std::move(element));
  }

  void end() {
    in_content_ = false;
    open_.pop_back();
  }

  void content() {
    VtkElement &element = layout_.elements[open_.back()];
    if (!element.is_array()) return;
    if (!in_content_) element.content.push_back(event());
    element.content.back().end = event().end;
    in_content_ = true;
  }

  void find_appended_data() {
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(layout_.appended->begin));
    char mark = 0;
    in_ >> mark;
    if (!in_) throw unreadable("is cut short");
    layout_.appended->begin = mark == '_' ? static_cast<std::uint64_t>(in_.tellg()) : size_;
    std::string tail(std::min<std::uint64_t>(size_, 256), '\0');
    in_.seekg(-std::ssize(tail), std::ios::end).read(tail.data(), std::ssize(tail));
    layout_.closed = tail.find("</VTKFile>") != std::string::npos;
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr), XML_ParserFree};
  std::ifstream in_;
  std::uint64_t size_;
  VtkLayout layout_;
  std::vector<std::size_t> open_;
  int pieces_ = 0;
  bool in_content_ = false;
};

} // namespace

std::string VtkElement::get(const std::string &name, const std::string &otherwise) const {
  const auto found = attributes.find(name);
  const std::size_t first = found == attributes.end() ? std::string::npos : found->second.find_first_not_of(' ');
  if (first == std::string::npos) return otherwise;
  return found->second.substr(first, found->second.find_last_not_of(' ') + 1 - first);
}

VtkLayout read_vtk_layout(const std::string &path) { return LayoutParser(path).parse(); }

} // namespace mixtune
