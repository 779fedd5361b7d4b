#include "jit/snippet/body_code.h"

#include <algorithm>
#include <utility>

#include "jit/snippet/snippet_layout.h"

namespace uopscope {
namespace {

constexpr std::uint8_t short_jump_opcode = 0xeb;
constexpr std::uint8_t near_jump_opcode = 0xe9;
constexpr std::uint8_t short_jnz_opcode = 0x75;
constexpr std::uint8_t breakpoint_opcode = 0xcc;

class BodyAssembler {
 public:
  BodyAssembler(const Program& program, const Region& region, const BodyLayout& layout)
      : program_(&program), region_(&region), layout_(&layout) {
    for (const std::size_t index : region.callees) callee_labels_[index] = new_label();
    add_body();
    add_jump(done_);
    add_callees();
    for (const auto& [statement, label] : traps_) {
      bind(label);
      pieces_.push_back({.bytes = {0x0f, 0x0b}, .mark = {0, statement, true}});  // ud2
    }
    bind(done_);
  }

  BodyCode assemble(std::uint32_t address) {
    while (widen_jumps(address)) {
    }
    BodyCode code;
    for (Piece& piece : pieces_) {
      code.bytes.resize(piece.address - address, breakpoint_opcode);
      piece.mark.offset = code.bytes.size();
      if (!piece.bytes.empty()) code.marks.push_back(piece.mark);
      const std::int64_t distance = distance_of(piece);
      for (int i = 0; i < piece.field_bytes; ++i) {
        piece.bytes.at(piece.field + i) = static_cast<std::uint8_t>(distance >> (8 * i));
      }
      code.bytes.insert(code.bytes.end(), piece.bytes.begin(), piece.bytes.end());
    }
    code.marks.push_back({code.bytes.size()});
    return code;
  }

 private:
  using Label = std::size_t;

  struct Piece {
    Bytes bytes;
    // Where in `bytes` the distance to `label`, or else to `target`, goes.
    std::size_t field = 0;
    int field_bytes = 0;
    std::optional<Label> label;
    std::int64_t target = 0;
    CodeMark mark;
    // Its place within a cache line, if that is fixed. The gap before it never runs.
    std::optional<int> line_offset;
    std::int64_t address = 0;
  };

  Label new_label() {
    label_pieces_.push_back(0);
    return label_pieces_.size() - 1;
  }

  void bind(Label label) {
    label_pieces_[label] = pieces_.size();
    pieces_.emplace_back();
  }

  void add_jump(Label label, std::uint8_t opcode = short_jump_opcode) {
    pieces_.push_back({.bytes = {opcode, 0}, .field = 1, .field_bytes = 1, .label = label});
  }

  Label exit_label(std::size_t statement) {
    const bool traps = layout_->only_exit ? layout_->only_exit != statement : layout_->traps_exits;
    if (!traps) return done_;
    if (!traps_.contains(statement)) traps_[statement] = new_label();
    return traps_.at(statement);
  }

  void add_extra(const std::map<std::size_t, Bytes>& extras, std::size_t index) {
    if (const auto extra = extras.find(index); extra != extras.end()) {
      pieces_.push_back({.bytes = extra->second});
    }
  }

  void add_statement(std::size_t index, std::optional<Label> target) {
    const Statement& statement = program_->statements[index];
    add_extra(layout_->before, index);
    Piece piece{.bytes = statement.bytes,
                .field = statement.relative_at,
                .label = target,
                .target = statement.relative_target,
                .mark = {0, index}};
    if (statement.relative_at != 0) {
      piece.field_bytes =
          static_cast<int>(std::min<std::size_t>(piece.bytes.size() - piece.field, 4));
    }
    pieces_.push_back(std::move(piece));
    add_extra(layout_->after, index);
  }

  void add_copy(const std::map<std::size_t, Label>& labels, Label next_iteration) {
    const std::vector<std::size_t>& body = region_->body;
    const auto label_for = [&](std::size_t from, std::optional<std::size_t> to) {
      if (region_->holds(to)) return labels.at(*to);
      return region_->repeats_at(to) ? next_iteration : exit_label(from);
    };
    for (std::size_t i = 0; i < body.size(); ++i) {
      const std::size_t index = body[i];
      const Statement& statement = program_->statements[index];
      bind(labels.at(index));
      if (statement.flow == Flow::ret) {
        add_extra(layout_->before, index);
        add_jump(next_iteration);
        continue;
      }
      std::optional<Label> target;
      if (statement.flow == Flow::call) {
        target = callee_label(index, statement.target);
      } else if (statement.flow != Flow::next) {
        target = label_for(index, statement.target);
      }
      add_statement(index, target);
      const bool is_last = i + 1 == body.size();
      if (!is_last && body[i + 1] == index + 1) continue;
      const bool falls_into_next = is_last && !region_->is_loop && index + 1 == region_->end;
      if (statement.flow != Flow::jump && !falls_into_next) add_jump(label_for(index, index + 1));
      if (!is_last) keep_gap(index, body[i + 1]);
    }
    bind(next_iteration);
  }

  // A block keeps its alignment relative to the region's start: jumps that are packed more closely
  // than the user wrote them would overload the predictor.
  void keep_gap(std::size_t last, std::size_t next) {
    const std::vector<Statement>& statements = program_->statements;
    if (!region_->is_loop) {
      const std::uint32_t gap = statements[next].address - statements[last + 1].address;
      pieces_.push_back(
          {.bytes = Bytes(gap < 0x100 ? gap : gap % layout::line_bytes, breakpoint_opcode)});
      return;
    }
    const std::uint32_t distance =
        statements[next].address - statements[region_->body.front()].address;
    pieces_.push_back({.line_offset = (distance + layout_->code_offset) % layout::line_bytes});
  }

  void add_body() {
    const Label entry = new_label();
    add_jump(entry);
    pieces_.push_back({.line_offset = layout_->code_offset});
    for (int copy = 0; copy < layout_->copies; ++copy) {
      std::map<std::size_t, Label> labels;
      for (const std::size_t index : region_->body) {
        labels[index] = copy == 0 && index == region_->header ? entry : new_label();
      }
      add_copy(labels, new_label());
    }
    if (layout_->count_down.empty()) return;
    pieces_.push_back({.bytes = layout_->count_down});
    add_jump(entry, short_jnz_opcode);
  }

  Label callee_label(std::size_t from, std::optional<std::size_t> to) {
    return to && callee_labels_.contains(*to) ? callee_labels_.at(*to) : exit_label(from);
  }

  void add_callees() {
    for (const auto& [index, label] : callee_labels_) {
      if (!callee_labels_.contains(index - 1)) pieces_.push_back({.line_offset = 0});
      bind(label);
      const Statement& statement = program_->statements[index];
      const bool has_target = statement.flow != Flow::next && statement.flow != Flow::ret;
      add_statement(
          index, has_target ? std::optional(callee_label(index, statement.target)) : std::nullopt);
    }
    if (!callee_labels_.empty()) pieces_.push_back({.bytes = {breakpoint_opcode}});
  }

  [[nodiscard]] std::int64_t distance_of(const Piece& piece) const {
    const std::int64_t target =
        piece.label ? pieces_[label_pieces_[*piece.label]].address : piece.target;
    return target - piece.address - std::ssize(piece.bytes);
  }

  static void widen(Piece& piece) {
    const std::uint8_t opcode = piece.bytes.at(piece.field - 1);
    piece.bytes.resize(piece.field - 1);
    if (opcode == short_jump_opcode) {
      piece.bytes.push_back(near_jump_opcode);
    } else if ((opcode & 0xf0U) == 0x70) {
      piece.bytes.insert(piece.bytes.end(), {0x0f, static_cast<std::uint8_t>(opcode + 0x10)});
    } else {
      // `loop` and `jrcxz` have no long form, so they go by way of a jump.
      piece.bytes.insert(piece.bytes.end(), {opcode, 2, short_jump_opcode, 5, near_jump_opcode});
    }
    piece.field = piece.bytes.size();
    piece.field_bytes = 4;
    piece.bytes.resize(piece.field + 4);
  }

  // Returns whether any jump had to grow.
  bool widen_jumps(std::int64_t address) {
    for (Piece& piece : pieces_) {
      if (piece.line_offset) address += (*piece.line_offset - address) & (layout::line_bytes - 1);
      piece.address = address;
      address += std::ssize(piece.bytes);
    }
    bool grew = false;
    for (Piece& piece : pieces_) {
      if (piece.field_bytes != 1 || std::in_range<std::int8_t>(distance_of(piece))) continue;
      widen(piece);
      grew = true;
    }
    return grew;
  }

  const Program* program_;
  const Region* region_;
  const BodyLayout* layout_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> label_pieces_;
  Label done_ = new_label();
  std::map<std::size_t, Label> callee_labels_;
  std::map<std::size_t, Label> traps_;
};

}  // namespace

BodyCode lay_out_body(const Program& program, const Region& region, const BodyLayout& layout,
                      std::uint32_t address) {
  if (region.body.empty()) return {};
  return BodyAssembler(program, region, layout).assemble(address);
}

}  // namespace uopscope
