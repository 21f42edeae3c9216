// `wick convert` beside flamegraph.pl, on the same text with the same flags.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "svg/picture.hpp"

using namespace wick::test;

namespace {

const std::string script = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";

// Names are of one length, since the script draws a function twice if its name starts another's.
std::string random_stacks(bool is_diff = false) {
    std::mt19937 random(5);
    std::string text;
    std::set<std::string> seen;
    while (seen.size() < 300) {
        std::string stack = "fn9";
        for (auto depth = random() % 7; depth > 0; --depth) stack += fmt::format(";fn{}", random() % (2 + depth % 3));
        if (!seen.insert(stack).second) continue;
        if (is_diff) stack += fmt::format("\t{}", 1 + random() % 90);
        text += fmt::format("{} {}\n", stack, 1 + 4000 / (1 + random() % 4000));
    }
    return text;
}

struct Pair {
    std::string ours, theirs;
};

Pair both(const std::string& flags, const std::string& text = random_stacks()) {
    const Scratch folder;
    write_file(folder / "in.folded", text);
    const Outcome ours = shell(folder, "cat in.folded | wick convert --format svg " + flags);
    const Outcome theirs = shell(folder, "perl " + script + " " + flags + " in.folded");
    CAPTURE(ours.err, theirs.err);
    REQUIRE(ours.status == 0);
    REQUIRE(theirs.status == 0);
    return {ours.out, theirs.out};
}

// A box by the names from the root to it, and how many rows above the root it stands.
using Place = std::pair<std::string, long>;

std::map<Place, DrawnBox> by_place(const std::string& svg) {
    std::vector<DrawnBox> boxes = boxes_in(svg);
    const double root = box_named(svg, "all").y;
    std::ranges::stable_sort(boxes, {}, [&](const DrawnBox& box) { return std::abs(box.y - root); });
    const double row = std::abs(boxes[1].y - root);
    std::map<Place, DrawnBox> places{{{"all", 0}, boxes[0]}};
    for (const DrawnBox& box : std::span(boxes).subspan(1)) {
        const long level = std::lround((root - box.y) / row);
        const double middle = box.x + box.width / 2;
        const auto parent = std::ranges::find_if(places, [&](const auto& place) {
            return std::abs(place.first.second) == std::abs(level) - 1 && place.second.x <= middle &&
                   middle <= place.second.x + place.second.width;
        });
        REQUIRE(parent != places.end());
        REQUIRE(places.try_emplace({parent->first.first + ";" + box.name, level}, box).second);
    }
    return places;
}

double row_height(const std::string& svg) {
    std::set<double> rows;
    for (const DrawnBox& box : boxes_in(svg)) rows.insert(box.y);
    return *std::next(rows.begin()) - *rows.begin();
}

}  // namespace

TEST_CASE("each flag gives flamegraph.pl's boxes, widths and titles") {
    if (!std::filesystem::exists(script)) SKIP_ALOUD("libdevel-nytprof-perl is not installed");
    const std::string flags =
        GENERATE("", "--width=1600", "--width 700 --minwidth 5", "--minwidth=0", "--countname=ms", "--total=9000",
                 "--total=5", "--factor=10", "--factor 3 --total 9000", "--reverse", "--inverted",
                 "--reverse --inverted", "--hash --colors=java", "--title=T --nametype=Frame:", "--height=30",
                 "--fonttype=Courier --fontsize=9 --fontwidth=0.7", "--negate");
    CAPTURE(flags);
    const auto [our_svg, their_svg] = both(flags);
    const auto ours = by_place(our_svg);
    const auto theirs = by_place(their_svg);
    REQUIRE(theirs.size() > 20);
    CHECK(ours.size() == theirs.size());
    for (const auto& [place, box] : theirs) {
        INFO(place.first);
        REQUIRE(ours.contains(place));
        CHECK(ours.at(place).title == box.title);
        // The script rounds both edges to a tenth.
        CHECK(ours.at(place).width == Approx(box.width).margin(0.11));
    }
    if (flags.starts_with("--height")) CHECK(row_height(our_svg) == row_height(their_svg));
}

TEST_CASE("a diff's titles have flamegraph.pl's counts and shares") {
    if (!std::filesystem::exists(script)) SKIP_ALOUD("libdevel-nytprof-perl is not installed");
    const auto [our_svg, their_svg] = both("--minwidth 0", random_stacks(true));
    std::multiset<std::string> ours, theirs;
    for (const DrawnBox& box : boxes_in(our_svg)) ours.insert(box.title.substr(0, box.title.find('%')));
    for (const DrawnBox& box : boxes_in(their_svg)) theirs.insert(box.title.substr(0, box.title.find('%')));
    CHECK(ours == theirs);
}
