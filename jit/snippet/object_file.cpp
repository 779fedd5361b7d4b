#include "jit/snippet/object_file.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "jit/snippet/snippet_layout.h"
#include "support/error.h"
#include "support/input_limit.h"
#include "support/text.h"

namespace uopscope {
namespace {

// On each side of an undefined symbol, since an index may be negative.
constexpr std::int64_t storage_reach = 0x2'0000;
// Moves each symbol's storage to another place in the page, against 4K aliasing.
constexpr std::int64_t storage_stagger = 320;

[[noreturn]] void refuse_damaged_object() {
  throw Error(ExitStatus::failed, "the assembler's output is cut short or damaged");
}

class ObjectLinker {
 public:
  explicit ObjectLinker(std::string_view elf) : elf_(elf), header_(read<Elf64_Ehdr>(0)) {
    if (!elf.starts_with(ELFMAG) || header_.e_machine != EM_X86_64) {
      throw Error(ExitStatus::unsupported, "the assembler did not make an x86-64 ELF object");
    }
    // With more, ELF keeps the count and the symbols' sections elsewhere.
    if (header_.e_shnum == 0) InputLimit{SHN_LORESERVE - 1, "sections"}.refuse();
    for (std::size_t i = 0; i < header_.e_shnum; ++i) {
      headers_.push_back(read<Elf64_Shdr>(header_.e_shoff + i * sizeof(Elf64_Shdr)));
    }
  }

  LinkedObject link() && {
    place_sections();
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == SHT_SYMTAB) read_symbols(header);
    }
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type != SHT_RELA || !contents_.contains(header.sh_info)) continue;
      for (const auto& relocation : entries<Elf64_Rela>(header)) {
        relocate(contents_.at(header.sh_info), relocation);
      }
    }
    return std::move(object_);
  }

 private:
  [[nodiscard]] std::string_view slice(std::size_t offset, std::size_t bytes) const {
    if (offset > elf_.size() || bytes > elf_.size() - offset) refuse_damaged_object();
    return elf_.substr(offset, bytes);
  }

  template <typename Record>
  [[nodiscard]] Record read(std::size_t offset) const {
    Record record{};
    const std::string_view bytes = slice(offset, sizeof record);
    std::memcpy(&record, bytes.data(), bytes.size());
    return record;
  }

  template <typename Record>
  [[nodiscard]] std::vector<Record> entries(const Elf64_Shdr& header) const {
    std::vector<Record> records;
    for (std::size_t at = 0; at < header.sh_size; at += sizeof(Record)) {
      records.push_back(read<Record>(header.sh_offset + at));
    }
    return records;
  }

  [[nodiscard]] std::string name_at(std::size_t table, std::size_t offset) const {
    if (table >= headers_.size() || offset > headers_[table].sh_size) refuse_damaged_object();
    const std::string_view rest =
        slice(headers_[table].sh_offset, headers_[table].sh_size).substr(offset);
    return std::string(rest.substr(0, rest.find('\0')));
  }

  std::uint32_t allocate(std::uint64_t bytes, std::uint64_t alignment = layout::line_bytes) {
    const std::int64_t start = layout::rounded_up(
        next_, static_cast<std::int64_t>(std::clamp<std::uint64_t>(alignment, 64, 0x1'0000)));
    if (bytes > layout::image_end || start + std::int64_t(bytes) >= layout::image_end) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("the code's data takes over {} MiB, which is the limit",
                              (layout::image_end - layout::image) >> 20U));
    }
    next_ = start + static_cast<std::int64_t>(bytes) + 1;
    return static_cast<std::uint32_t>(start);
  }

  void place_sections() {
    addresses_.resize(headers_.size());
    for (std::size_t i = 0; i < headers_.size(); ++i) {
      const Elf64_Shdr& header = headers_[i];
      if (header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOBITS) continue;
      addresses_[i] = allocate(header.sh_size, header.sh_addralign);
      if (header.sh_type == SHT_NOBITS) continue;
      const std::string_view bytes = slice(header.sh_offset, header.sh_size);
      contents_[i] = object_.sections.size();
      object_.sections.push_back({name_at(header_.e_shstrndx, header.sh_name), addresses_[i],
                                  Bytes(bytes.begin(), bytes.end()),
                                  (header.sh_flags & SHF_EXECINSTR) != 0});
    }
  }

  void read_symbols(const Elf64_Shdr& table) {
    for (const auto& entry : entries<Elf64_Sym>(table)) {
      LinkedSymbol symbol{name_at(table.sh_link, entry.st_name)};
      if (entry.st_shndx == SHN_COMMON) {
        symbol.address = allocate(entry.st_size);
      } else if (entry.st_shndx == SHN_UNDEF) {
        symbol.is_defined = symbol.name.empty() || symbol.name == "_GLOBAL_OFFSET_TABLE_";
      } else if (entry.st_shndx < addresses_.size()) {
        symbol.address = addresses_[entry.st_shndx] + static_cast<std::uint32_t>(entry.st_value);
      }
      object_.symbols.push_back(std::move(symbol));
    }
  }

  // A function needs only an address to be known by.
  std::uint32_t address_of(LinkedSymbol& symbol, bool is_branch_target) {
    if (symbol.is_defined || symbol.address != 0) return symbol.address;
    if (is_branch_target) return symbol.address = allocate(1);
    const std::int64_t stagger = storage_stagger * stored_symbols_++ % layout::page_bytes;
    return symbol.address = allocate(2 * storage_reach, layout::page_bytes) +
                            static_cast<std::uint32_t>(storage_reach + stagger);
  }

  std::uint32_t offset_table_slot(std::uint64_t target) {
    LinkedSection slot{".got", allocate(sizeof target), Bytes(sizeof target)};
    std::memcpy(slot.bytes.data(), &target, sizeof target);
    return object_.sections.emplace_back(std::move(slot)).address;
  }

  void relocate(std::size_t section, const Elf64_Rela& relocation) {
    if (ELF64_R_SYM(relocation.r_info) >= object_.symbols.size()) refuse_damaged_object();
    LinkedSymbol& symbol = object_.symbols[ELF64_R_SYM(relocation.r_info)];
    const auto type = ELF64_R_TYPE(relocation.r_info);
    const std::uint64_t place = object_.sections[section].address + relocation.r_offset;
    std::uint64_t value = address_of(symbol, type == R_X86_64_PLT32);
    std::size_t bytes = 4;
    switch (type) {
      case R_X86_64_64:
        bytes = 8;
        break;
      case R_X86_64_32:
      case R_X86_64_32S:
        break;
      case R_X86_64_GOTPCREL:
      case R_X86_64_GOTPCRELX:
      case R_X86_64_REX_GOTPCRELX:
        value = offset_table_slot(value) - place;
        break;
      case R_X86_64_PC32:
      case R_X86_64_PLT32:
        value -= place;
        break;
      default:
        throw Error(
            ExitStatus::bad_input,
            fmt::format("{} is undefined, and is used in a way that needs a linker, such as "
                        "a thread-local variable or an 8-bit distance",
                        in_quotes(symbol.name)));
    }
    value += relocation.r_addend;
    Bytes& target = object_.sections[section].bytes;
    if (relocation.r_offset > target.size() || bytes > target.size() - relocation.r_offset) {
      throw Error(ExitStatus::bad_input, "a relocation lies outside its section");
    }
    for (std::size_t i = 0; i < bytes; ++i) {
      target[relocation.r_offset + i] = static_cast<std::uint8_t>(value >> (8 * i));
    }
  }

  std::string_view elf_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> headers_;
  std::vector<std::uint32_t> addresses_;
  std::map<std::size_t, std::size_t> contents_;  // From ELF's section numbers to ours.
  std::int64_t next_ = layout::image + storage_reach;
  std::int64_t stored_symbols_ = 0;
  LinkedObject object_;
};

}  // namespace

LinkedObject link_object(std::string_view elf) {
  return ObjectLinker(elf).link();
}

}  // namespace uopscope
