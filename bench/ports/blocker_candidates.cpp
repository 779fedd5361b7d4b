#include "bench/ports/blocker_candidates.h"

#include <algorithm>
#include <array>

#include "instr_db/catalogue.h"
#include "support/text.h"

namespace uopscope {
namespace {

using UnitKind = ExecutionUnit::Kind;

struct CandidateRow {
  std::string_view instruction_class;
  std::string_view forms;  // Separated by bars, the preferred one first.
  UnitKind unit;
};

// Where two classes turn out to share their ports, the earlier one becomes the blocker. Forms that
// do not read their destination come first, since they cannot chain with the form being measured.
constexpr auto candidate_rows = std::to_array<CandidateRow>({
    {"integer add", "add r64, r64", UnitKind::integer},
    {"integer multiply", "imul r64, r64, i8", UnitKind::integer},
    {"shift", "shl r64, i8", UnitKind::integer},
    {"conditional move", "cmovz r64, r64", UnitKind::integer},
    {"bit manipulation", "andn r64, r64, r64", UnitKind::integer},
    {"vector integer add", "vpaddd xmm, xmm, xmm|paddd xmm, xmm", UnitKind::vector},
    {"vector logic", "vpor xmm, xmm, xmm|por xmm, xmm", UnitKind::vector},
    {"floating-point multiply", "vmulps xmm, xmm, xmm|mulps xmm, xmm", UnitKind::vector},
    {"floating-point add", "vaddps xmm, xmm, xmm|addps xmm, xmm", UnitKind::vector},
    {"vector shuffle", "vpshufb xmm, xmm, xmm|pshufd xmm, xmm, i8", UnitKind::vector},
    {"vector unpack", "vpunpcklbw xmm, xmm, xmm|punpcklbw xmm, xmm", UnitKind::vector},
    {"vector shift", "vpslld xmm, xmm, i8|pslld xmm, i8", UnitKind::vector},
    {"vector integer multiply", "vpmaddwd xmm, xmm, xmm|pmaddwd xmm, xmm", UnitKind::vector},
    {"vector average", "vpavgb xmm, xmm, xmm|pavgb xmm, xmm", UnitKind::vector},
    {"sum of differences", "vpsadbw xmm, xmm, xmm|psadbw xmm, xmm", UnitKind::vector},
    {"vector to integer move", "vmovd r32, xmm|movd r32, xmm", UnitKind::vector},
    {"sign mask to integer", "vmovmskps r32, xmm|movmskps r32, xmm", UnitKind::vector},
    {"512-bit vector add", "vpaddd zmm, zmm, zmm", UnitKind::vector},
    {"load", "mov r64, m64", UnitKind::memory},
    {"vector load", "vmovups xmm, m128|movups xmm, m128", UnitKind::memory},
    {"store", "mov m64, r64", UnitKind::memory},
});

bool is_512_bits_wide(const Form& form) {
  return has_register_of(form, RegisterClass::zmm);
}

bool closes_a_port(const Form& form, const CpuIdentity& cpu) {
  return cpu.vendor == Vendor::intel && is_512_bits_wide(form);
}

}  // namespace

bool has_register_of(const Form& form, RegisterClass kind) {
  return std::ranges::count(form.operands, kind, &Operand::register_class) != 0;
}

std::vector<BlockerCandidate> blocker_candidates(const CpuIdentity& cpu) {
  std::vector<BlockerCandidate> candidates;
  for (const auto& [instruction_class, forms, unit] : candidate_rows) {
    for (const std::string_view name : split(forms, '|')) {
      const Form& form = form_named(name);
      // Elsewhere, narrower forms block the same ports.
      const bool is_needed = !is_512_bits_wide(form) || closes_a_port(form, cpu);
      if (!cpu.features.supports(form.isa_set) || !is_needed) continue;
      candidates.push_back({instruction_class, &form, unit});
      break;
    }
  }
  return candidates;
}

bool has_integer_register(const Form& form) {
  return std::ranges::any_of(
      form.operands, [](const Operand& operand) { return operand.file() == RegisterFile::gpr; });
}

bool needs_vector_unit(const Form& form) {
  return form.extension == "X87" || form.category == "MMX" || form.mnemonic.ends_with("mxcsr") ||
         form.mnemonic.starts_with("vzero") ||
         std::ranges::any_of(form.operands, [](const Operand& operand) {
           return operand.element != Element::integer ||
                  (operand.file() != RegisterFile::gpr && operand.file() != RegisterFile::other);
         });
}

bool crosses_to_integer(const Form& form) {
  return needs_vector_unit(form) &&
         (form.flags_written != 0 || std::ranges::any_of(form.operands, [](const Operand& operand) {
            return operand.written && operand.file() == RegisterFile::gpr;
          }));
}

bool keeps_its_ports_beside(const Form& blocker, int blocker_ports, const Form& other,
                            const CpuIdentity& cpu) {
  const bool computes_on_vectors = has_register_of(blocker, RegisterClass::xmm) &&
                                   std::ranges::none_of(blocker.operands, &Operand::is_memory);
  return !closes_a_port(other, cpu) || !computes_on_vectors || blocker_ports == 1;
}

}  // namespace uopscope
