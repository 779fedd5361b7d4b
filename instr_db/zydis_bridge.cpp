#include "instr_db/zydis_bridge.h"

#include <algorithm>
#include <utility>

namespace uopscope {
namespace {

struct EncodingNames {
  ZydisEncodableEncoding requested;
  ZydisInstructionEncoding decoded;
};

// In the order of Encoding.
constexpr auto zydis_encodings = std::to_array<EncodingNames>({
    {ZYDIS_ENCODABLE_ENCODING_LEGACY, ZYDIS_INSTRUCTION_ENCODING_LEGACY},
    {ZYDIS_ENCODABLE_ENCODING_3DNOW, ZYDIS_INSTRUCTION_ENCODING_3DNOW},
    {ZYDIS_ENCODABLE_ENCODING_XOP, ZYDIS_INSTRUCTION_ENCODING_XOP},
    {ZYDIS_ENCODABLE_ENCODING_VEX, ZYDIS_INSTRUCTION_ENCODING_VEX},
    {ZYDIS_ENCODABLE_ENCODING_EVEX, ZYDIS_INSTRUCTION_ENCODING_EVEX},
});

// In the order of Prefix.
constexpr auto zydis_prefixes =
    std::to_array<ZydisInstructionAttributes>({0, ZYDIS_ATTRIB_HAS_LOCK, ZYDIS_ATTRIB_HAS_REP,
                                               ZYDIS_ATTRIB_HAS_REPE, ZYDIS_ATTRIB_HAS_REPNE});
constexpr ZydisInstructionAttributes any_named_prefix =
    ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;

constexpr int lea_scale = 4;
constexpr int address_bytes = 8;

ZydisEncoderOperand register_request(ZydisRegister reg) {
  ZydisEncoderOperand request{.type = ZYDIS_OPERAND_TYPE_REGISTER};
  request.reg.value = reg;
  return request;
}

ZydisEncoderOperand operand_request(const Operand& operand, const Argument& argument) {
  if (operand.is_register()) return register_request(to_zydis(argument.reg));
  ZydisEncoderOperand request{};
  if (operand.kind == OperandKind::immediate || operand.kind == OperandKind::relative) {
    request.type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
    request.imm.s = argument.value;
    return request;
  }
  request.type = ZYDIS_OPERAND_TYPE_MEMORY;
  request.mem.base = operand.address.rip_relative ? ZYDIS_REGISTER_RIP : to_zydis(argument.reg);
  request.mem.index = to_zydis(argument.index);
  if (argument.index.exists()) request.mem.scale = operand.address.scaled ? lea_scale : 1;
  request.mem.displacement = argument.value;
  request.mem.size = operand.is_memory() ? operand.bits / 8 : address_bytes;
  return request;
}

void request_near_branch(const Form& form, ZydisEncoderRequest& request) {
  if (!form.operands.empty() && form.operands[0].kind == OperandKind::relative) {
    const bool is_short = form.operands[0].bits == 8;
    request.branch_type = is_short ? ZYDIS_BRANCH_TYPE_SHORT : ZYDIS_BRANCH_TYPE_NEAR;
    request.branch_width = is_short ? ZYDIS_BRANCH_WIDTH_8 : ZYDIS_BRANCH_WIDTH_32;
  }
}

Masking masking_of(const ZydisDecodedInstruction& decoded) {
  if (decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || decoded.raw.evex.aaa == 0) {
    return Masking::none;
  }
  return decoded.raw.evex.z != 0 ? Masking::zero : Masking::merge;
}

bool same_opcode_and_prefixes(const Form& form, const ZydisDecodedInstruction& decoded) {
  const int broadcast = decoded.avx.broadcast.is_static != 0 ? 0 : decoded.avx.broadcast.mode;
  const int hint = form.recipe.operand_size_hint;
  return decoded.mnemonic == form.recipe.mnemonic &&
         decoded.encoding == zydis_encodings.at(static_cast<std::size_t>(form.encoding)).decoded &&
         (decoded.attributes & any_named_prefix) ==
             zydis_prefixes.at(static_cast<std::size_t>(form.prefix)) &&
         masking_of(decoded) == form.masking && broadcast == form.recipe.broadcast &&
         decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
         (hint == ZYDIS_OPERAND_SIZE_HINT_NONE || decoded.operand_width == 4 << hint);
}

AddressShape shape_of(const ZydisDecodedOperand& decoded, const ZydisDecodedInstruction& whole) {
  const bool indexed = decoded.mem.index != ZYDIS_REGISTER_NONE;
  return {.base = from_zydis(decoded.mem.base).exists(),
          .rip_relative = decoded.mem.base == ZYDIS_REGISTER_RIP,
          .index = indexed ? RegisterClass::r64 : RegisterClass::none,
          .scaled = indexed && decoded.mem.scale > 1,
          .displacement_bits = whole.raw.disp.size};
}

bool operand_fits(const Operand& operand, const ZydisDecodedOperand& decoded,
                  const ZydisDecodedInstruction& whole, int immediate_bits) {
  const bool encoded = decoded.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
  switch (operand.kind) {
    case OperandKind::reg:
      if (decoded.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
      return operand.fixed.exists() ? !encoded && from_zydis(decoded.reg.value) == operand.fixed
                                    : from_zydis(decoded.reg.value).kind == operand.register_class;
    case OperandKind::memory:
      return decoded.type == ZYDIS_OPERAND_TYPE_MEMORY && decoded.size == operand.bits &&
             (decoded.mem.type != ZYDIS_MEMOP_TYPE_VSIB ||
              from_zydis(decoded.mem.index).kind == operand.address.index);
    case OperandKind::address:
      return decoded.type == ZYDIS_OPERAND_TYPE_MEMORY &&
             shape_of(decoded, whole) == operand.address;
    case OperandKind::immediate:
    case OperandKind::relative:
      return decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
             (decoded.imm.is_relative != 0) == (operand.kind == OperandKind::relative) &&
             (encoded ? immediate_bits : 0) == operand.bits;
  }
  return false;
}

// Zydis 4.0 shows fucomp's st0, unlike fucom's and fcomp's, and no assembler takes that spelling.
void hide_first_operand(ZydisDecoding& decoding) {
  std::swap(decoding.storage[0], decoding.storage[1]);
  decoding.storage[1].visibility = ZYDIS_OPERAND_VISIBILITY_HIDDEN;
  decoding.instruction.operand_count_visible = 1;
}

}  // namespace

Element element_of(const ZydisDecodedOperand& decoded) {
  switch (decoded.element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16:
      return Element::f16;
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
      return Element::f32;
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
      return Element::f64;
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
      return Element::f80;
    default:
      return Element::integer;
  }
}

bool zydis_decode(std::span<const std::uint8_t> code, ZydisDecoding& decoding) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &decoding.instruction,
                                         decoding.storage.data()))) {
    return false;
  }
  if (decoding.instruction.mnemonic == ZYDIS_MNEMONIC_FUCOMP) hide_first_operand(decoding);
  return true;
}

bool zydis_encode(const Instruction& instruction, Bytes& code) {
  const Form& form = *instruction.form;
  const EncodingRecipe& recipe = form.recipe;
  ZydisEncoderRequest request{
      .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
      .allowed_encodings = zydis_encodings.at(static_cast<std::size_t>(form.encoding)).requested,
      .mnemonic = static_cast<ZydisMnemonic>(recipe.mnemonic),
      .prefixes = zydis_prefixes.at(static_cast<std::size_t>(form.prefix)),
      .operand_size_hint = static_cast<ZydisOperandSizeHint>(recipe.operand_size_hint)};
  request.evex.broadcast = static_cast<ZydisBroadcastMode>(recipe.broadcast);
  request.evex.zeroing_mask = static_cast<ZyanBool>(form.masking == Masking::zero);
  request_near_branch(form, request);

  const std::span slots(request.operands);
  if (recipe.mnemonic == ZYDIS_MNEMONIC_FUCOMP) {
    slots[request.operand_count++] = register_request(ZYDIS_REGISTER_ST0);
  }
  for (std::size_t i = 0; i < form.operands.size() && !form.operands[i].implicit; ++i) {
    ZydisEncoderOperand operand = operand_request(form.operands[i], instruction.arguments.at(i));
    operand.reg.is4 = static_cast<ZyanBool>(std::cmp_equal(recipe.register_in_immediate, i));
    if (request.operand_count == slots.size()) return false;
    slots[request.operand_count++] = operand;
    if (i == 0 && recipe.needs_k0) {
      slots[request.operand_count++] = register_request(ZYDIS_REGISTER_K0);
    }
  }
  if (recipe.unshown.exists()) {
    slots[request.operand_count++] = register_request(to_zydis(recipe.unshown));
  }

  std::array<std::uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH> buffer{};
  ZyanUSize length = buffer.size();
  if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, buffer.data(), &length))) return false;
  if (recipe.mnemonic == ZYDIS_MNEMONIC_NOP && recipe.unshown.exists()) {
    // Zydis picks among reserved opcodes, of which AMD rejects some; 0F 1F is the documented one.
    *std::next(std::ranges::find(buffer, 0x0f)) = 0x1f;
  }
  code.insert(code.end(), buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(length));
  return true;
}

std::optional<OperandMatch> match_operands(const Form& form, const ZydisDecoding& decoding) {
  const ZydisDecodedInstruction& whole = decoding.instruction;
  if (!same_opcode_and_prefixes(form, whole)) return std::nullopt;
  const auto explicit_count =
      static_cast<std::size_t>(std::ranges::count(form.operands, false, &Operand::implicit));
  OperandMatch match{};
  std::size_t matched = 0;
  std::size_t immediates = 0;
  for (const ZydisDecodedOperand& decoded :
       decoding.operands().first(whole.operand_count_visible)) {
    if (decoded.encoding == ZYDIS_OPERAND_ENCODING_MASK && form.masking == Masking::none) continue;
    if (matched == explicit_count) {
      return form.recipe.unshown.exists() ? std::optional(match) : std::nullopt;
    }
    const bool is_immediate = decoded.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    const int immediate_bits = is_immediate ? std::span(whole.raw.imm)[immediates++].size : 0;
    if (!operand_fits(form.operands[matched], decoded, whole, immediate_bits)) return std::nullopt;
    match.at(matched++) = &decoded;
  }
  return matched == explicit_count ? std::optional(match) : std::nullopt;
}

}  // namespace uopscope
