#include "tool/build/compiler/fingerprint.h"

#include "support/files.h"

#include <cstring>
#include <elf.h>

namespace mixtune {
namespace {

std::string hash_sections(const std::filesystem::path &program, std::uint64_t flag) {
  const std::string bytes = read_file(program);
  Elf64_Ehdr header{};
  if (bytes.size() < sizeof header || !bytes.starts_with(ELFMAG) || bytes[EI_CLASS] != ELFCLASS64) return {};
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.e_shnum == 0 || header.e_shoff + (header.e_shnum * sizeof(Elf64_Shdr)) > bytes.size()) return {};
  std::string hashes;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section{};
    std::memcpy(&section, bytes.data() + header.e_shoff + (i * sizeof section), sizeof section);
    if ((section.sh_flags & flag) != 0 && section.sh_type != SHT_NOTE && section.sh_type != SHT_NOBITS)
      hashes += hash_text(std::string_view(bytes).substr(section.sh_offset, section.sh_size));
  }
  return hash_text(hashes);
}

} // namespace

std::string fingerprint(const std::filesystem::path &program) { return hash_sections(program, SHF_ALLOC); }

std::string code_fingerprint(const std::filesystem::path &program) { return hash_sections(program, SHF_EXECINSTR); }

} // namespace mixtune
