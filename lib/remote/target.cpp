#include "target.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include <wick/error.hpp>

#include "address.hpp"

namespace wick::remote {
namespace {

// A series may have 30. The server adds up to five, and a sample its thread, its state and its steps.
constexpr std::size_t room_for_labels = 22, most_labels = 20;

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_key_letter(char letter) {
    return is_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' || letter == '.';
}

bool is_service_letter(char letter) { return is_key_letter(letter) || letter == '-' || letter == '/'; }

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

class Url {
public:
    // No error quotes it, since it may hold a password.
    explicit Url(const std::string& text) {
        const bool is_valid = curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
        if (!is_valid || (part(CURLUPART_SCHEME) != "http" && part(CURLUPART_SCHEME) != "https")) {
            throw Error("the URL to push to must be such as http://localhost:4040 or https://HOST/PATH");
        }
        for (const CURLUPart extra : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
            if (part(extra).empty()) continue;
            throw Error(
                "the URL to push to must have no credentials, ? or #: set WICK_PUSH_USER and WICK_PUSH_PASSWORD, or "
                "WICK_PUSH_TOKEN");
        }
    }

    [[nodiscard]] std::string part(CURLUPart which) const {
        char* text = nullptr;
        curl_url_get(url_.get(), which, &text, 0);
        const CurlText owner(text, curl_free);
        return text != nullptr ? text : "";
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
};

std::string spelled(const Labels& labels) {
    if (labels.size() > most_labels) throw Error(fmt::format("there are {} labels, and the most is 20", labels.size()));
    std::string text;
    for (const auto& [key, value] : labels) {
        if (key.empty() || key.size() > 1024 || !std::ranges::all_of(key, is_key_letter) || is_digit(key[0]) ||
            key.starts_with("__")) {
            throw Error(
                fmt::format("a label's key has letters, digits, _ and ., and no digit or __ first: not '{}'", key));
        }
        if (value.empty() || value.size() > 2048 || value.find_first_of(",{}") != value.npos ||
            has_control_character(value)) {
            throw Error(fmt::format("the label {} must be 1 to 2,048 bytes with no , {{ or }}, not '{}'", key, value));
        }
        text += fmt::format("{}{}={}", text.empty() ? "" : ",", key, value);
    }
    return text;
}

std::string first_setting(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        if (const auto value = setting(variable)) return *value;
    }
    return {};
}

// The variables that libcurl would read for each request.
std::string proxy_for(const Url& url) {
    if (is_loopback_name(url.part(CURLUPART_HOST))) return {};
    return url.part(CURLUPART_SCHEME) == "http"
               ? first_setting({"http_proxy", "all_proxy", "ALL_PROXY"})
               : first_setting({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
}

}  // namespace

Target::Target(const Push& settings)
    : service(settings.service),
      labels(spelled(settings.labels)),
      tenant(settings.tenant),
      user(settings.user.empty() ? first_setting({"WICK_PUSH_USER"}) : settings.user),
      ca_file(settings.ca_file.empty() ? first_setting({"WICK_PUSH_CA_FILE"}) : settings.ca_file.string()),
      no_proxy(first_setting({"no_proxy", "NO_PROXY"})),
      spare_labels(room_for_labels - settings.labels.size()) {
    const Url url(settings.url);
    base = url.part(CURLUPART_URL);
    base.erase(base.find_last_not_of("/?#") + 1);
    const std::string path = url.part(CURLUPART_PATH);
    if (path.ends_with("/ingest") || path.ends_with("/ingest/")) base.erase(base.rfind('/'));
    proxy = proxy_for(url);

    if (service.size() > 2048 || !std::ranges::all_of(service, is_service_letter)) {
        throw Error(fmt::format("a service's name has letters, digits, _ . - and /: not '{}'", service));
    }
    if (tenant.size() > 150 || has_control_character(tenant))
        throw Error("a tenant must be one line of up to 150 bytes");

    if (settings.token_file.empty() || !settings.password_file.empty()) {
        password = Secret(settings.password_file, "WICK_PUSH_PASSWORD");
    }
    if (settings.password_file.empty() || !settings.token_file.empty()) {
        token = Secret(settings.token_file, "WICK_PUSH_TOKEN");
    }
    if (password && token) throw Error("there is a password and a token to push with: give one");
    if (!token && user.empty() == static_cast<bool>(password)) {
        throw Error("Basic credentials need both a user and a password: set WICK_PUSH_USER and WICK_PUSH_PASSWORD");
    }
    if (user.find(':') != user.npos || has_control_character(user)) throw Error("a user's name is one line with no :");
    std::ignore = (token ? token : password).read();

    if (ca_file.empty()) return;
    ca_file = std::filesystem::absolute(ca_file);
    if (access(ca_file.c_str(), R_OK) != 0)
        throw Error(fmt::format("cannot read {}: {}", ca_file, std::strerror(errno)));
}

std::string Target::ingest_url(const std::string& program) const {
    std::string name = service.empty() ? program : service;
    std::ranges::replace_if(name, std::not_fn(is_service_letter), '_');
    name += '{' + labels + '}';
    const CurlText escaped(curl_easy_escape(nullptr, name.c_str(), 0), curl_free);
    if (!escaped) throw std::bad_alloc();
    return fmt::format("{}/ingest?name={}&format=pprof&spyName=wick", base, escaped.get());
}

Labels parse_labels(std::string_view option, std::string_view text) {
    Labels labels;
    while (!text.empty()) {
        const std::string_view label = text.substr(0, text.find(','));
        text.remove_prefix(std::min(label.size() + 1, text.size()));
        if (trimmed(label).empty()) continue;
        const std::size_t sign = label.find('=');
        if (sign == label.npos) throw Error(fmt::format("{} must be KEY=VALUE,KEY=VALUE, not '{}'", option, label));
        const std::string_view key = trimmed(label.substr(0, sign));
        if (!labels.emplace(key, trimmed(label.substr(sign + 1))).second) {
            throw Error(fmt::format("{} has the key {} twice", option, key));
        }
    }
    return labels;
}

}  // namespace wick::remote
