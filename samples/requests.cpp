// A shop on loopback. Add ?pp=flamegraph to any URL, and the answer is that request's wall-clock flame graph in place
// of its page. Other requests go on meanwhile, and are not in it. ?pp=viewer adds the exact table of steps.
//
// /prices is slow. Find out why, and fix it by making one variable static.
#include <httplib.h>

#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <wick/wick.hpp>

using Config = std::map<std::string, std::string>;

Config make_layer(const std::string& currency) {
    Config layer{{"currency", currency}};
    for (int key = 0; key < 500; ++key)
        layer["shop.feature.flag." + std::to_string(key)] = "set for prices in " + currency;
    return layer;
}

const std::vector<Config> layers{make_layer("USD"), make_layer("GBP"), make_layer("EUR")};

Config merge_config() {
    Config merged;
    for (const Config& layer : layers) {
        for (const auto& [key, value] : layer) merged[key] = value;
    }
    return merged;
}

std::string setting(const std::string& key) {
    const Config config = merge_config();
    return config.at(key);
}

// It stands for a database.
std::vector<int> query_prices() {
    const wick::Step step{"query"};
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    std::vector<int> prices;
    for (int item = 1; item <= 500; ++item) prices.push_back(item * 7 % 90 + 1);
    return prices;
}

std::string render_prices(const std::vector<int>& prices) {
    const wick::Step step{"render"};
    std::string page = "<ol>";
    for (const int price : prices) page += "<li>" + std::to_string(price) + " " + setting("currency");
    return page + "</ol>";
}

void serve_page(const httplib::Request& request, httplib::Response& response) {
    const wick::Step step{"request"};
    if (request.path == "/") {
        response.set_content("<a href=/prices>Prices</a>, and <a href=/prices?pp=flamegraph>why they are slow</a>",
                             "text/html");
    } else if (request.path == "/prices") {
        response.set_content(render_prices(query_prices()), "text/html");
    } else {
        response.status = 404;
    }
}

void serve_page_or_profile(const httplib::Request& request, httplib::Response& response) {
    const std::string wanted = request.get_param_value("pp");
    if (wanted != "flamegraph" && wanted != "viewer") return serve_page(request, response);

    wick::Profile profile{
        {.rate = 1999, .clock = wick::Clock::wall, .threads = wick::Threads::current, .name = request.path}};
    httplib::Response page;
    serve_page(request, page);
    std::ostringstream picture;
    profile.stop().write(picture, wanted == "viewer" ? wick::Format::html : wick::Format::svg);
    response.set_content(picture.str(), wanted == "viewer" ? "text/html" : "image/svg+xml");
}

int main() {
    httplib::Server server;
    server.Get(".*", serve_page_or_profile);
    const int port = server.bind_to_any_port("127.0.0.1");
    if (port < 0) return std::cerr << "Cannot listen on 127.0.0.1\n", 1;
    std::cout << "See http://127.0.0.1:" << port << "/prices?pp=flamegraph\n" << std::flush;
    return server.listen_after_bind() ? 0 : 1;
}
