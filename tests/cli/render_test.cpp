#include "cli/render.h"

#include <rapidcheck.h>

#include <algorithm>

#include "cli/terminal_text.h"
#include "support/text.h"
#include "tests/helpers.h"

namespace uopscope {
namespace {

View view_of_one_grid(std::vector<std::vector<std::string>> rows) {
  return {
      .blocks = {Grid{.columns = {{"form"}, {"cycles", Align::right}}, .rows = std::move(rows)}}};
}

TEST(RenderText, AlignsColumnsAndSeparatesBlocks) {
  View view = view_of_one_grid({{"\u00B5op", "12.50"}, {"imul r64", ""}});
  view.heading("Source");
  view.add(Facts{{{"CPU", "Zen 3"}, {"method", "clock"}}});
  view.paragraph("");
  view.preformatted("a:\n  ret\n");
  EXPECT_EQ(render_text(view),
            "form      cycles\n"
            "--------  ------\n"
            "\u00B5op        12.50\n"
            "imul r64       -\n"
            "\n"
            "Source\n"
            "CPU     Zen 3\n"
            "method  clock\n"
            "\n"
            "  a:\n"
            "    ret\n");
}

TEST(RenderText, WrapsWordsButNotFigures) {
  EXPECT_EQ(render_text(view_of_one_grid({{"vaddps zmm, zmm, m512", "1000.25"}}), {.width = 25}),
            "form               cycles\n"
            "----------------  -------\n"
            "vaddps zmm, zmm,  1000.25\n"
            "m512\n");
}

TEST(RenderText, AnyGridFitsAndLosesNothing) {
  EXPECT_TRUE(rc::check([] {
    const auto cell = rc::gen::container<std::string>(rc::gen::element('x', 'x', 'x', ' ', '\n'));
    const auto cells = *rc::gen::resize(40, rc::gen::container<std::vector<std::string>>(cell));
    Grid grid{.columns = {{"name"}}, .rows = {{"row"}}};
    for (const std::string& text : cells) {
      grid.columns.push_back({"title", text.size() % 2 == 0 ? Align::left : Align::right});
      grid.rows[0].push_back(text);
    }
    const std::string shown = render_text({.blocks = {grid}});
    return std::ranges::count(shown, 'x') == std::ranges::count(join(cells, ""), 'x') &&
           std::ranges::all_of(split_lines(shown), [](auto line) { return line.size() <= 100; });
  }));
}

TEST(RenderText, ControlCharactersCannotDriveTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\tb\xC2\x9B\u00E9"), "a\\x1b[2J\\x0d b\\x9b\u00E9");
}

TEST(RenderMarkdown, UsersTextStaysText) {
  View view = view_of_one_grid({{"<b>a|b</b> [c](d)", "1*p0+1*p1"}});
  view.paragraph("1. x\n# y");
  view.preformatted("```");
  EXPECT_EQ(render_markdown(view),
            "| form | cycles |\n|---|---:|\n"
            "| &lt;b&gt;a\\|b&lt;/b&gt; \\[c\\](d) | 1\\*p0+1\\*p1 |\n\n"
            "1\\. x<br>\\# y\n\n"
            "````\n```\n````\n");
}

TEST(RenderCsv, QuotesCellsAndDisarmsFormulas) {
  EXPECT_EQ(render_csv(view_of_one_grid({{"add r64, \"x\"", "-1.5"}, {"=1+1", "+3%"}, {" @a"}})),
            "form,cycles\n\"add r64, \"\"x\"\"\",-1.5\n'=1+1,+3%\n' @a,\n");
  EXPECT_EQ(render_csv({.blocks = {Facts{{{"CPU", "Zen 3"}}}}}), "name,value\nCPU,Zen 3\n");
}

}  // namespace
}  // namespace uopscope
