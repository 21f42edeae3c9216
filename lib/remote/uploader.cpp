#include "uploader.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>

#include <wick/error.hpp>

namespace wick::remote {
namespace {

using namespace std::chrono_literals;

// Held around each call of libcurl that can enter TLS, none of which waits for the network. A fork at such a moment
// would leave OpenSSL's locks taken in the child, where the host may need them too.
constinit std::timed_mutex inside_curl;
constinit std::atomic<bool> forked_inside_curl, forks_are_guarded;
thread_local bool holds_curl_for_fork = false;

void before_fork() { holds_curl_for_fork = inside_curl.try_lock_for(2s); }

void after_fork_in_parent() {
    if (holds_curl_for_fork) inside_curl.unlock();
}

void after_fork_in_child() {
    new (&inside_curl) std::timed_mutex;
    if (!holds_curl_for_fork) forked_inside_curl = true;
}

// One request. `inside_curl` is held for all that it does.
class Transfer {
public:
    Transfer(CURLM* transfers, const Target& target, const std::string& url, const std::string& body,
             std::string secret)
        : transfers_(transfers), proxy_(target.proxy), secret_(std::move(secret)) {
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_POSTFIELDS, body.data());
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
        set(CURLOPT_USERAGENT, "wick/" WICK_VERSION);
        set(CURLOPT_TIMEOUT, 30L);
        set(CURLOPT_NOSIGNAL, 1L);
        // Leaves a lookup that hangs to end by itself.
        set(CURLOPT_QUICK_EXIT, 1L);
        set(CURLOPT_PROXY, target.proxy.c_str());
        set(CURLOPT_NOPROXY, target.no_proxy.c_str());
        set(CURLOPT_ERRORBUFFER, error_.data());
        set(CURLOPT_WRITEFUNCTION, &Transfer::keep_start);
        set(CURLOPT_WRITEDATA, this);
        if (!target.ca_file.empty()) {
            set(CURLOPT_CAINFO, target.ca_file.c_str());
            set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
        }
        if (target.password) {
            set(CURLOPT_USERNAME, target.user.c_str());
            set(CURLOPT_PASSWORD, secret_.c_str());
        }
        if (target.token) add_header("Authorization: Bearer " + secret_);
        if (!target.tenant.empty()) add_header("X-Scope-OrgID: " + target.tenant);
        add_header("Content-Type: application/octet-stream");
        add_header("Expect:");
        set(CURLOPT_HTTPHEADER, headers_);
        if (curl_multi_add_handle(transfers_, handle_) != CURLM_OK) result_ = CURLE_FAILED_INIT;
    }
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() {
        curl_multi_remove_handle(transfers_, handle_);
        curl_easy_cleanup(handle_);
        curl_slist_free_all(headers_);
    }

    // True once it has ended.
    bool advance() {
        int count = 0;
        if (!result_ && curl_multi_perform(transfers_, &count) != CURLM_OK) result_ = CURLE_FAILED_INIT;
        if (const CURLMsg* message = curl_multi_info_read(transfers_, &count)) result_ = message->data.result;
        return result_.has_value();
    }

    [[nodiscard]] Answer answer() const {
        if (!result_) return {"no answer in time"};
        if (result_ != CURLE_OK) return {transport_failure(*result_), true};
        long status = 0;
        curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
        if (status / 100 == 2) return {};
        return {fmt::format("HTTP {}{}", status, explanation(status)), is_transient(status)};
    }

private:
    static constexpr std::size_t longest_quote = 300;

    template <class Value>
    void set(CURLoption option, Value value) {
        if (curl_easy_setopt(handle_, option, value) != CURLE_OK) result_ = CURLE_FAILED_INIT;
    }

    void add_header(const std::string& line) {
        curl_slist* const longer = curl_slist_append(headers_, line.c_str());
        if (longer == nullptr) result_ = CURLE_OUT_OF_MEMORY;
        if (longer != nullptr) headers_ = longer;
    }

    static std::size_t keep_start(char* bytes, std::size_t, std::size_t size, void* transfer) {
        auto& self = *static_cast<Transfer*>(transfer);
        self.reply_size_ +=
            std::string_view(bytes, size).copy(self.reply_.data() + self.reply_size_, longest_quote - self.reply_size_);
        return size;
    }

    // Pyroscope answers 422 for a rate limit before v2.2, for an unavailable backend before v2.4, and for other backend
    // failures in all versions. The message then names the push stage, and lacks the code of a validation failure.
    [[nodiscard]] bool is_transient(long status) const {
        if (status != 422) return status == 408 || status == 429 || status >= 500;
        const std::string_view reply(reply_.data(), reply_size_);
        return reply.find("pushing IngestInput-pprof failed") != reply.npos &&
               reply.find("invalid_argument: ") == reply.npos;
    }

    // libcurl quotes a proxy's URL that it cannot use, password and all.
    [[nodiscard]] std::string transport_failure(CURLcode code) const {
        const std::string_view text = error_[0] != 0 ? error_.data() : curl_easy_strerror(code);
        return std::string(text.substr(0, proxy_has_password() ? text.find('\'') : text.npos));
    }

    [[nodiscard]] bool proxy_has_password() const { return proxy_.find('@') != proxy_.npos; }

    // A proxy's error page can repeat the request's headers, so no reply to credentials is quoted.
    [[nodiscard]] std::string explanation(long status) const {
        if (status == 401 || status == 403) return ": check the credentials and the tenant";
        if (status / 100 == 3) return ": redirects are not followed, so give the final URL";
        std::string_view reply(reply_.data(), secret_.empty() && !proxy_has_password() ? reply_size_ : 0);
        reply = reply.substr(0, reply.find_last_not_of("\r\n ") + 1);
        return reply.empty() ? "" : fmt::format(": {}", reply);
    }

    CURLM* transfers_;
    std::string_view proxy_;
    std::string secret_;
    CURL* handle_ = curl_easy_init();
    curl_slist* headers_ = nullptr;
    std::optional<CURLcode> result_;
    std::array<char, CURL_ERROR_SIZE> error_{};
    std::array<char, longest_quote> reply_{};
    std::size_t reply_size_ = 0;
};

}  // namespace

void prepare_uploads() {
    if (!forks_are_guarded.exchange(true)) pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (forked_inside_curl) throw Error("cannot push: this process was forked while libcurl was stuck");
    const std::lock_guard lock(inside_curl);
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (started != CURLE_OK) throw Error(std::string("cannot start libcurl: ") + curl_easy_strerror(started));
    // Exit handlers run last first, so the last upload comes before OpenSSL's.
    [[maybe_unused]] static const int registered = std::atexit(Continuous::stop_all);
}

Uploader::~Uploader() {
    const std::lock_guard lock(inside_curl);
    curl_multi_cleanup(transfers_);
}

Answer Uploader::post(const std::string& url, const std::string& body, const std::function<bool()>& gives_up) try {
    std::string secret = (target_.token ? target_.token : target_.password).read();
    std::unique_lock lock(inside_curl);
    if (transfers_ == nullptr) transfers_ = curl_multi_init();
    Transfer transfer(transfers_, target_, url, body, std::move(secret));
    for (bool waits = true; waits && !transfer.advance();) {
        lock.unlock();
        curl_multi_poll(transfers_, nullptr, 0, 100, nullptr);
        waits = !gives_up();
        lock.lock();
    }
    return transfer.answer();
} catch (const std::exception& failure) {
    return {failure.what(), true};
}

}  // namespace wick::remote
