#include "svg/picture.hpp"

#include <fmt/format.h>

#include <set>

#include "model/diff.hpp"
#include "render/colors.hpp"
#include "support/catch.hpp"

using namespace wick;
using namespace wick::test;
using model::Owner;

namespace {

// How much more red than blue.
int warmth(const DrawnBox& box) {
    return std::stoi(box.fill.substr(1, 2), nullptr, 16) - std::stoi(box.fill.substr(5, 2), nullptr, 16);
}

}  // namespace

TEST_CASE("boxes have true widths, and say their samples, time and share") {
    const std::string svg = drawn(profile({{"main;b", 30}, {"main;a", 50}, {"main", 20}}));
    CHECK(names_in(svg) == "all main a b");
    const DrawnBox b = box_named(svg, "b");
    CHECK(b.title == "b (30 samples, 30.00%)");
    CHECK(b.x == 10 + 590);
    CHECK(b.width == 354);
    CHECK(box_named(svg, "main").details == "1.00 s in all, 200 ms in itself");
    CHECK_HAS(svg, "1.00 s of CPU time");
}

TEST_CASE("the same stacks give the same bytes, in whichever order they came") {
    CHECK(drawn(profile({{"m;b;c", 3}, {"m;a", 5}, {"z", 1}})) == drawn(profile({{"z", 1}, {"m;a", 5}, {"m;b;c", 3}})));
}

TEST_CASE("plumbing is folded and recursion collapsed, unless all frames are asked for") {
    const std::vector<std::pair<std::string, int>> stacks{
        {"_start;__libc_start_main;main;std::function::operator();std::__invoke_r;walk;walk;walk;leaf", 5},
        {"_start;__libc_start_main;main;walk", 3},
        {"_start", 1}};
    const std::string svg = drawn(profile(stacks));
    CHECK(names_in(svg) == "all _start main walk leaf");
    CHECK(box_named(svg, "walk").title == "walk (8 samples, 88.89%)");
    CHECK_HAS(box_named(svg, "walk").details, "up to 3 levels");
    CHECK_HAS(box_named(svg, "walk").details, "2 frames of plumbing");
    CHECK_HAS(svg, "--all-frames");
    CHECK(boxes_in(drawn(profile(stacks), {.all_frames = true})).size() == 11);
    CHECK(boxes_in(drawn(profile(stacks, Owner::unknown))).size() == 11);
    CHECK(names_in(drawn(profile(stacks), {.reverse = true})) == "all _start leaf walk main walk main");
}

TEST_CASE("a library's recursion through its own helpers is collapsed, and the user's is not") {
    const std::string svg = drawn(profile({{"f;std::dfs;std::step;std::dfs;std::step;std::dfs;std::test", 1}}));
    CHECK(names_in(svg) == "all f std::dfs std::test");
    CHECK_HAS(box_named(svg, "std::dfs").details, "up to 3 levels");
    CHECK(names_in(drawn(profile({{"f;std::each;g;std::each;f", 1}}))) == "all f std::each g std::each f");
}

TEST_CASE("a stripped runtime's unnamed frames are plumbing only where they start a thread") {
    model::Builder builder({{"cpu", "nanoseconds", 1}});
    const model::FrameId unnamed = builder.named_frame("[libstdc++.so.6]", Owner::library);
    const model::StackId start = builder.stack(stack_of(builder, "[worker];start_thread"), unnamed);
    builder.add({builder.stack(builder.stack(start, builder.named_frame("work", Owner::user)), unnamed)}, 1);
    CHECK(names_in(drawn(builder.data())) == "all [worker] work [libstdc++.so.6]");
}

TEST_CASE("labels drop namespaces before they cut the name") {
    const auto label = [](int samples, const Drawing& drawing = {}) {
        const std::string name = "company::storage::Index::rebalance";
        return box_named(drawn(profile({{name, samples}, {"rest", 1180 - samples}}), drawing), name).label;
    };
    CHECK(label(250) == "company::storage::Index::rebalance");
    CHECK(label(110) == "Index::rebalance");
    CHECK(label(70) == "rebalance");
    CHECK(label(48) == "rebal…");
    CHECK(label(20).empty());
    CHECK(label(110, {.fontsize = 18}) == "rebalance");
    CHECK(label(110, {.fontwidth = 0.8}) == "rebalance");
    CHECK(label(250, {.height = 6}).empty());
}

TEST_CASE("colour tells owners and markers apart") {
    const std::string svg =
        drawn(profile({{"[worker];work;std::sort;_memmove", 6}, {"[unsampled];[signal blocked]", 3}, {"zoo", 1}}));
    CHECK(names_in(svg) == "all [worker] work std::sort _memmove zoo [unsampled] [signal blocked]");
    CHECK(warmth(box_named(svg, "work")) > 100);
    CHECK(warmth(box_named(svg, "std::sort")) < -50);
    CHECK(std::abs(warmth(box_named(svg, "_memmove"))) < 20);
    CHECK(box_named(svg, "[signal blocked]").fill == "url(#hatch)");
    CHECK(box_named(svg, "[unsampled]").title == "[unsampled] (30.0 ms, 30.00%)");
    CHECK(box_named(svg, "[worker]").fill != "url(#hatch)");
    CHECK_HAS(svg, "your code 10%");
    CHECK_HAS(svg, "system 60%");
}

TEST_CASE("suffixes part boxes and pick colours, and are not shown") {
    const model::Data data = profile({{"b", 1}, {"b_[k]", 1}, {"b_[j]", 1}}, Owner::unknown);
    for (const char* palette : {"", "java"}) {
        const std::vector<DrawnBox> boxes = boxes_in(drawn(data, {.colors = palette}));
        REQUIRE(names_in(drawn(data)) == "all b b b");
        CHECK(std::set{boxes[1].fill, boxes[2].fill, boxes[3].fill}.size() == 3);
    }
    CHECK(box_named(drawn(profile({{"x;y;b", 1}}, Owner::unknown)), "b").fill == boxes_in(drawn(data))[1].fill);
}

TEST_CASE("wall time is coloured by state") {
    model::Builder builder({{"wall", "nanoseconds", 1e7}});
    builder.add({.stack = stack_of(builder, "main;load"), .state = State::io}, 3e7);
    builder.add({.stack = stack_of(builder, "main;sum")}, 1e7);
    const std::string svg = drawn(builder.data());
    CHECK(warmth(box_named(svg, "load")) < -50);
    CHECK(warmth(box_named(svg, "sum")) > 100);
    CHECK_HAS(box_named(svg, "main").details, "running 25%, I/O 75%");
    CHECK_HAS(svg, R"(<stop offset="0.25")");
}

TEST_CASE("a ratio is summed before it is divided, and grey where samples are few") {
    model::Builder builder({{"cycles", "count"}, {"instructions", "count"}});
    builder.data().ratio.emplace();
    for (const auto& [stack, cycles, instructions] :
         {std::tuple{"main;chase", 400.0, 100.0}, {"main;add", 100.0, 400.0}, {"main;rare", 4.0, 4.0}}) {
        const auto sample = [&, text = stack](double hits) {
            return model::Sample{.stack = stack_of(builder, text), .hits = static_cast<std::uint64_t>(hits)};
        };
        builder.add(sample(cycles), std::vector{cycles, 0.0});
        builder.add(sample(instructions), std::vector{0.0, instructions});
    }
    const std::string svg = drawn(builder.data(), {.flamechart = GENERATE(false, true)});
    CHECK(box_named(svg, "chase").fill == render::ratio_color(1).css());
    CHECK(box_named(svg, "add").fill == render::ratio_color(0).css());
    CHECK(box_named(svg, "rare").fill == render::unsure_color.css());
    CHECK_HAS(box_named(svg, "main").details, "CPI: 1.00");
    CHECK(box_named(svg, "add").width == Approx(1180 * 100 / 504.0).margin(0.01));
}

TEST_CASE("a diff shows what grew, shrank, came and went, and greys noise") {
    const model::Data diff = model::compared(profile({{"slow", 200}, {"fast", 600}, {"same", 500}, {"old", 300}}),
                                             profile({{"slow", 600}, {"fast", 200}, {"same", 505}, {"young", 300}}));
    const std::string svg = drawn(diff);
    CHECK(warmth(box_named(svg, "young")) > warmth(box_named(svg, "slow")));
    CHECK(warmth(box_named(svg, "slow")) > 50);
    CHECK(warmth(box_named(svg, "fast")) < -50);
    CHECK(box_named(svg, "same").fill == render::unsure_color.css());
    CHECK(box_named(svg, "old").width == box_named(svg, "young").width);
    CHECK_HAS(box_named(svg, "old").details, "gone");
    CHECK(warmth(box_named(drawn(diff, {.negate = true}), "slow")) < -50);
}

TEST_CASE("a flame chart keeps the order, and merges only neighbours") {
    const model::Data data = profile({{"m;z", 40}, {"m;z;y", 10}, {"m;a", 1}, {"m;z", 49}});
    const std::string svg = drawn(data, {.flamechart = true});
    CHECK(names_in(svg) == "all m z y a z");
    CHECK(boxes_in(svg)[2].width == 590);
    CHECK(boxes_in(svg)[5].x == Approx(10 + 11.8 * 51));
    CHECK(names_in(drawn(data, {.minwidth = "10%", .flamechart = true})) == "all m z y z");

    model::Builder builder({model::Metric{"samples", "count"}});
    for (int i = 0; i < 6; ++i) builder.add({stack_of(builder, "work"), builder.thread({1, 7 + i % 2})}, 1);
    CHECK(names_in(drawn(builder.data(), {.flamechart = true})) == "all [thread 7] work [thread 8] work");
}

TEST_CASE("what is left out is said") {
    const std::string svg = drawn(profile({{"m;wide", 98}, {"m;thin", 2}, {"m;less", -50}}), {.minwidth = "3%"});
    CHECK(names_in(svg) == "all m wide");
    CHECK(box_named(svg, "m").width == 1180);
    CHECK_HAS(svg, "For 2.0% of the total, the last box is too narrow");
    CHECK_HAS(svg, "1 sample with a negative weight");
}

TEST_CASE("the page has its texts and background, and wraps a long line of trust") {
    model::Data data = profile({{"main", 1}});
    data.trust = {.rate = 99, .samples = 1, .notes = {"the last words"}};
    const std::string svg =
        drawn(data, {.title = "T<", .subtitle = "S&", .notes = "N>", .width = 300, .bgcolors = "#102030"});
    for (const char* text : {">T&lt;<", ">S&amp;<", ">N&gt;<", "fill=\"#102030\"", ">99 Hz asked", "words<"}) {
        CHECK_HAS(svg, text);
    }
    CHECK(svg.find("</tspan> <tspan", svg.find("99 Hz")) < svg.find("words<"));
}

TEST_CASE("an empty profile says why") {
    model::Data data = profile({});
    CHECK_HAS(drawn(data, {.total = 5, .flamechart = true}), "No samples");
    data.trust = {.rate = 99};
    CHECK_HAS(drawn(data), "too short to sample");
    CHECK_HAS(drawn(profile({{"main", 0}})), "no sample has a weight");
}

TEST_CASE("a stack of 20,000 frames is drawn whole") {
    std::string stack = "main";
    for (int i = 1; i < 20'000; ++i) stack += fmt::format(";f{}", i % 2);
    const model::Data data = profile({{stack, 1}});
    CHECK(boxes_in(drawn(data)).size() == 20'001);
    CHECK(boxes_in(drawn(data, {.reverse = true, .flamechart = true})).size() == 20'001);
}
