// Template-heavy code to take addresses from. It is compiled and never run.
#include <future>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>
#include <vector>

std::size_t count_words(const std::vector<std::string>& documents) {
    const std::regex word("[a-z]+");
    std::vector<std::future<std::map<std::string, int>>> counts;
    counts.reserve(documents.size());
    for (const std::string& document : documents) {
        counts.push_back(std::async([&] {
            std::map<std::string, int> count;
            const std::string text = nlohmann::json::parse(document).flatten().dump(2);
            for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match) {
                ++count[match->str()];
            }
            return count;
        }));
    }
    nlohmann::json all;
    for (auto& count : counts) all.push_back(count.get());
    return nlohmann::json::from_cbor(nlohmann::json::to_cbor(all)).size();
}
