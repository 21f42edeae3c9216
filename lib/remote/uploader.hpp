// One connection to a server, by libcurl. It is for a `Background` thread.
#pragma once

#include <curl/curl.h>

#include <functional>
#include <string>

#include "target.hpp"

namespace wick::remote {

// Starts libcurl and its TLS, once. Throws `Error`.
void prepare_uploads();

struct Answer {
    std::string failure;  // Empty if the body was accepted.
    bool may_retry = false;
};

class Uploader {
public:
    explicit Uploader(const Target& target) : target_(target) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    // `gives_up` is asked ten times a second.
    Answer post(const std::string& url, const std::string& body, const std::function<bool()>& gives_up);

private:
    const Target& target_;
    CURLM* transfers_ = nullptr;  // It keeps the connection open between them.
};

}  // namespace wick::remote
