#include "jit/chain_links.h"

#include <fmt/format.h>

#include <algorithm>

#include "jit/memory_layout.h"
#include "support/error.h"

namespace uopscope {
namespace {

struct FlagReader {
  FlagSet flag;
  std::string_view form;
};

// Each reads one flag, which is one uop on every core.
constexpr auto flag_readers = std::to_array<FlagReader>({{carry_flag, "cmovb r64, r64"},
                                                         {zero_flag, "cmovz r64, r64"},
                                                         {sign_flag, "cmovs r64, r64"},
                                                         {overflow_flag, "cmovo r64, r64"},
                                                         {parity_flag, "cmovp r64, r64"}});

struct FileCrossing {
  RegisterFile from;
  RegisterFile to;
  std::string_view form;
};

// Those between vectors and general-purpose registers depend on the plan's encoding.
constexpr auto file_crossings = std::to_array<FileCrossing>({
    {RegisterFile::gpr, RegisterFile::mmx, "movd mm, r32"},
    {RegisterFile::mmx, RegisterFile::gpr, "movd r32, mm"},
    {RegisterFile::vector, RegisterFile::mmx, "movdq2q mm, xmm"},
    {RegisterFile::mmx, RegisterFile::vector, "movq2dq xmm, mm"},
    {RegisterFile::gpr, RegisterFile::mask, "kmovw k, r32"},
    {RegisterFile::mask, RegisterFile::gpr, "kmovw r32, k"},
    {RegisterFile::vector, RegisterFile::mask, "vpmovd2m k, xmm"},
    {RegisterFile::mask, RegisterFile::vector, "vpmovm2d xmm, k"},
});

// Zen 4 takes two passes over a mask of 64 bits, which makes that helper's latency vary.
constexpr std::string_view mask_link = "knotw k, k";
constexpr std::string_view vector_or = "por|pord|orps";
constexpr std::string_view vector_and = "pand|pandd|andps";

}  // namespace

void ChainLinks::add_measurable(const Instruction& helper) {
  builder_->add(helper);
  ++cost_.helpers[helper.form];
}

std::string_view ChainLinks::vector_helper(std::string_view integer, std::string_view f32,
                                           std::string_view f64) const {
  if (domain_ == Domain::integer) return integer;
  return element_ == Element::f64 ? f64 : f32;
}

void ChainLinks::move_within_file(Register from, Register to) {
  if (file_of(from.kind) == RegisterFile::vector) {
    add_measurable(
        builder_->make_vector(vector_helper("pshufd", "movshdup", "movddup"),
                              domain_ == Domain::integer ? "xmm, xmm, i8" : "xmm, xmm",
                              {{to.as(RegisterClass::xmm)}, {from.as(RegisterClass::xmm)}}));
  } else if (file_of(from.kind) == RegisterFile::mask) {
    add_measurable(builder_->make(mask_link, {{to}, {from}}));
  } else if (file_of(from.kind) == RegisterFile::mmx) {
    add_measurable(builder_->make("pshufw mm, mm, i8", {{to}, {from}}));
  } else if (from.kind >= RegisterClass::r32) {
    // Unlike a plain move, a sign extension is never eliminated.
    add_measurable(builder_->make("movsxd r64, r32",
                                  {{to.as(RegisterClass::r64)}, {from.as(RegisterClass::r32)}}));
  } else {
    add_measurable(builder_->make(fmt::format("movsx r32, {}", name_of(from.kind)),
                                  {{to.as(RegisterClass::r32)}, {from}}));
  }
}

Instruction ChainLinks::crossing(Register from, Register to) const {
  const auto narrowest = [](Register reg) {
    if (file_of(reg.kind) == RegisterFile::gpr) return Argument{reg.as(RegisterClass::r32)};
    return Argument{file_of(reg.kind) == RegisterFile::vector ? reg.as(RegisterClass::xmm) : reg};
  };
  for (const auto& [from_file, to_file, form] : file_crossings) {
    if (from_file == file_of(from.kind) && to_file == file_of(to.kind)) {
      return builder_->make(form, {narrowest(to), narrowest(from)});
    }
  }
  const bool to_vector = file_of(to.kind) == RegisterFile::vector;
  return builder_->make_vector("movd", to_vector ? "xmm, r32" : "r32, xmm",
                               {narrowest(to), narrowest(from)});
}

void ChainLinks::move(Register from, Register to) {
  if (file_of(from.kind) == file_of(to.kind)) {
    move_within_file(from, to);
    return;
  }
  cost_.is_bound = true;
  ++cost_.crossings;
  const Argument spare{.value = layout::spare};
  if (from.kind == RegisterClass::st) {
    builder_->add(builder_->make("fistp m32", {spare}));
    builder_->add(builder_->make("mov r32, m32", {{to.as(RegisterClass::r32)}, spare}));
  } else if (to.kind == RegisterClass::st) {
    builder_->add(builder_->make("mov m32, r32", {spare, {from.as(RegisterClass::r32)}}));
    builder_->add(builder_->make("fild m32", {spare}));
  } else {
    builder_->add(crossing(from, to));
  }
}

void ChainLinks::pad(Register reg, int count) {
  if (count == 0) return;
  const Instruction helper = [&] {
    switch (file_of(reg.kind)) {
      case RegisterFile::gpr:
        return builder_->make(fmt::format("not {}", name_of(reg.kind)), {{reg}});
      case RegisterFile::vector:
        return builder_->make_vector_binary(vector_helper(vector_or, "maxps", "maxpd"), reg, reg);
      case RegisterFile::mmx:
        return builder_->make("por mm, mm", {{reg}, {reg}});
      case RegisterFile::mask:
        return builder_->make(mask_link, {{reg}, {reg}});
      default:
        return builder_->make("fchs");
    }
  }();
  for (int i = 0; i < count; ++i) add_measurable(helper);
}

void ChainLinks::pin(Register reg, const Pattern& value) {
  const RegisterFile file = file_of(reg.kind);
  if (file == RegisterFile::gpr) {
    const Pattern whole{reg.kind == RegisterClass::r8h ? value[0] << 8U : value[0]};
    const Argument wanted{builder_->constant(RegisterClass::r64, whole)};
    add_measurable(builder_->make("or r64, r64", {{reg.as(RegisterClass::r64)}, wanted}));
    add_measurable(builder_->make("and r64, r64", {{reg.as(RegisterClass::r64)}, wanted}));
    return;
  }
  const Register wanted = builder_->constant(reg.kind, value);
  if (file == RegisterFile::vector) {
    add_measurable(
        builder_->make_vector_binary(vector_helper(vector_or, "maxps", "maxpd"), reg, wanted));
    add_measurable(
        builder_->make_vector_binary(vector_helper(vector_and, "minps", "minpd"), reg, wanted));
  } else if (file == RegisterFile::mask) {
    // The only required mask is all ones, here and below.
    add_measurable(builder_->make_mask("kor", {{reg}, {reg}, {wanted}}));
  } else {
    add_measurable(builder_->make("por mm, mm", {{reg}, {wanted}}));
  }
}

void ChainLinks::from_flags(FlagSet flags, Register to, const Pattern& value) {
  const Pattern whole{to.kind == RegisterClass::r8h ? value[0] << 8U : value[0]};
  const Register wide = to.as(RegisterClass::r64);
  const auto* reader = std::ranges::find_if(
      flag_readers, [&](const FlagReader& candidate) { return (flags & candidate.flag) != 0; });
  builder_->reset(wide, whole);
  add_measurable(
      builder_->make(reader->form, {{wide}, {builder_->constant(RegisterClass::r64, whole)}}));
}

void ChainLinks::to_flags(Register from) {
  add_measurable(
      builder_->make(fmt::format("test {0}, {0}", name_of(from.kind)), {{from}, {from}}));
}

Instruction ChainLinks::memory_move(Register reg, const Operand& memory, const Argument& address,
                                    bool is_store) const {
  const std::string place = fmt::format("m{}", memory.bits);
  if (reg.kind == RegisterClass::st) {
    const bool integer = memory.element == Element::integer;
    const std::string_view store = integer ? "fistp " : "fstp ";
    const std::string_view load = integer ? "fild " : "fld ";
    return builder_->make(std::string(is_store ? store : load) + place, {address});
  }
  const bool is_gpr = file_of(reg.kind) == RegisterFile::gpr;
  if (is_gpr && !is_store && memory.bits < 32) {
    return builder_->make("movzx r32, " + place, {{reg.as(RegisterClass::r32)}, address});
  }
  const std::string_view vector_name = name_of(vector_class_holding(memory.bits));
  const std::string class_name =
      is_gpr ? fmt::format("r{}", memory.bits) : std::string(vector_name);
  const Argument data{reg.as(register_class_named(class_name))};
  const std::string operands = is_store ? place + ", " + class_name : class_name + ", " + place;
  const Argument& first = is_store ? address : data;
  const Argument& second = is_store ? data : address;
  if (is_gpr) return builder_->make("mov " + operands, {first, second});
  return builder_->make_vector("movups|movq|movd", operands, {first, second});
}

void ChainLinks::store(Register from, const Operand& memory, const Argument& address) {
  builder_->add(memory_move(from, memory, address, true));
  cost_.is_bound = true;
}

void ChainLinks::load(const Operand& memory, const Argument& address, Register to) {
  builder_->add(memory_move(to, memory, address, false));
  cost_.is_bound = true;
}

}  // namespace uopscope
