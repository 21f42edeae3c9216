// What the SVG and the viewer share: options, labels, escaping, plumbing and ratios.
#include <cmath>

#include <wick/error.hpp>

#include "model/ratio.hpp"
#include "render/escape.hpp"
#include "render/labels.hpp"
#include "render/plumbing.hpp"
#include "support/catch.hpp"
#include "svg/picture.hpp"

using namespace wick;
using Texts = std::vector<std::string>;

TEST_CASE("a bad option is named, with its range") {
    const auto complaint = [](const Drawing& drawing) -> std::string {
        try {
            drawing.check();
        } catch (const Error& error) {
            return error.what();
        }
        return "none";
    };
    CHECK(complaint({}) == "none");
    CHECK(complaint({.minwidth = "2.5%", .bgcolors = "#A0b0c0"}) == "none");
    CHECK(complaint({.width = 0}) == "width must be from 100 to 100,000, not \"0\"");
    CHECK_HAS(complaint({.height = -1}), "height must be from 2 to 1,000");
    CHECK_HAS(complaint({.fontsize = NAN}), "fontsize must be from 1 to 200");
    CHECK_HAS(complaint({.fontwidth = 9}), "fontwidth must be from 0 to 5");
    CHECK_HAS(complaint({.total = -1}), "total must be");
    CHECK_HAS(complaint({.factor = 0}), "factor must be above 0");
    CHECK_HAS(complaint({.colors = "pink"}), "colors must be one of hot, mem");
    for (const char* text : {"", "%", "-1", "101%", "1x", "nan"}) {
        CHECK_HAS(complaint({.minwidth = text}), "minwidth must be");
    }
    for (const char* text : {"red", "#fff", "#12345g", "#-12345", "#fff;}a"}) {
        CHECK_HAS(complaint({.bgcolors = text}), "bgcolors must be");
    }
}

TEST_CASE("labels lose arguments, then scopes, and keep the function's own name") {
    using render::label_forms;
    CHECK(label_forms("a::B<std::less<int>>::f(int)") == Texts{"a::B<std::less<int>>::f(int)", "a::B::f", "B::f", "f"});
    CHECK(label_forms("(anonymous namespace)::parse").back() == "parse");
    CHECK(label_forms("app::Ptr::operator->").back() == "operator->");
    CHECK(label_forms("app::operator<<(Out&, int)").back() == "operator<<");
    CHECK(label_forms("app::Less::operator()").back() == "Less::operator()");
    CHECK(label_forms("app::run::{lambda:12}").back() == "run::{lambda:12}");
    CHECK(label_forms("app::Pool::~Pool").back() == "~Pool");
    CHECK(label_forms("io/netty/Loop:.run_[j]") == Texts{"io/netty/Loop:.run", "netty/Loop:.run", "Loop:.run", "run"});
    CHECK(label_forms("run (lib/app.py:12)") == Texts{"run (lib/app.py:12)"});
    CHECK(label_forms("[libfoo.so]") == Texts{"[libfoo.so]"});
    CHECK(label_forms("a<b") == Texts{"a<b"});
    CHECK(label_forms("") == Texts{""});
}

TEST_CASE("any bytes become text") {
    CHECK(render::xml_text("a<b>&\"']]>") == "a&lt;b&gt;&amp;&quot;&#39;]]&gt;");
    CHECK(render::plain_text("名前 🔥") == "名前 🔥");
    CHECK(render::plain_text(std::string_view("\0\n\x1b\x7f", 4)) == "␀␊␛␡");
    CHECK(render::plain_text("a\xff b\xc2\x9b c\xef\xbf\xbf") == "a� b� c�");
    CHECK(render::json_for_script(R"(["</script>"])") == R"(["\u003c/script\u003e"])");
}

TEST_CASE("wick's wrappers are plumbing, and its own work is not") {
    const model::Data data = test::profile({{"main;wick::wrap;std::__invoke_impl;work;std::sort", 1},
                                            {"main;wick::Step::Step;_malloc", 1},
                                            {"start_thread;wick::begin;_serve", 1}});
    const std::vector<bool> plumbing = render::plumbing_functions(data);
    Texts names;
    for (std::size_t i = 0; i < plumbing.size(); ++i) {
        if (plumbing[i]) names.push_back(data.strings[data.functions[i].name]);
    }
    CHECK(names == Texts{"wick::wrap", "std::__invoke_impl", "start_thread", "wick::begin"});
}

TEST_CASE("a ratio has a name, a fixed scale, and no figure without evidence") {
    const auto scale_of = [](const std::vector<model::Metric>& metrics, const std::vector<double>& values) {
        model::Builder builder(metrics);
        builder.add({}, values);
        builder.data().ratio.emplace();
        return model::RatioScale(builder.data());
    };
    const std::vector<model::Metric> cpi{{"cpu_core/cycles/", "count"}, {"instructions:u", "count"}};
    CHECK(model::find_cpi(cpi) == model::Ratio{0, 1});
    CHECK_FALSE(model::find_cpi(std::span(cpi).first(1)));

    const model::RatioScale scale = scale_of(cpi, {900, 1});
    CHECK(scale.name() == "CPI");
    CHECK(scale.position(1) == Approx(0.5));
    CHECK(scale.position(HUGE_VAL) == Approx(1));
    CHECK(scale.of({300, 19}, {100, 1}) == 3);
    CHECK_FALSE(scale.of({300, 9}, {100, 9}));
    CHECK_FALSE(scale_of(cpi, {900, 0}).of({900, 500}, {}));

    const model::RatioScale faults = scale_of({{"page-faults", "count"}, {"cpu", "nanoseconds"}}, {1, 1});
    CHECK(faults.name() == "page-faults per CPU second");
    CHECK(faults.of({50, 50}, {5e8, 50}) == 100);
    CHECK(faults.of({}, {5e8, 50}) == 0);
    CHECK(scale_of({{"cpu", "nanoseconds"}, {"minor-faults", "count"}}, {1, 1}).name() == "ns of cpu per minor-fault");
    CHECK(model::ratio_text(0.00132) == "0.0013");
}
