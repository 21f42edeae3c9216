// Knows nothing of wick: `wick run -- ./sample_unchanged [BATCHES]`. A pool of threads parses and checks JSON orders.
#include <nlohmann/json.hpp>

#include <condition_variable>
#include <deque>
#include <future>
#include <iostream>
#include <regex>
#include <thread>

class Pool {
public:
    explicit Pool(int threads) {
        for (int started = 0; started < threads; ++started) {
            workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
        }
    }

    std::future<double> submit(std::function<double()> job) {
        const std::lock_guard lock(mutex_);
        ready_.notify_one();
        return jobs_.emplace_back(std::move(job)).get_future();
    }

private:
    void work(const std::stop_token& stop) {
        for (std::unique_lock lock(mutex_); ready_.wait(lock, stop, [&] { return !jobs_.empty(); }); lock.lock()) {
            auto job = std::move(jobs_.front());
            jobs_.pop_front();
            lock.unlock();
            job();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any ready_;
    std::deque<std::packaged_task<double()>> jobs_;
    std::vector<std::jthread> workers_;
};

std::string make_orders(int batch) {
    nlohmann::json orders;
    for (int id = 0; id < 2000; ++id) {
        orders.push_back({{"id", id},
                          {"email", "buyer" + std::to_string(batch * id) + "@example.com"},
                          {"items", {{{"price", id * 0.25}, {"count", id % 7}}, {{"price", 9.5}, {"count", 1}}}}});
    }
    return orders.dump();
}

bool is_valid_email(const std::string& email) {
    static const std::regex pattern(R"(([a-z0-9]+\.?)+@([a-z]+\.)+[a-z]{2,})");
    return std::regex_match(email, pattern);
}

double price_of(const nlohmann::json& order) {
    double price = 0;
    for (const auto& item : order["items"]) price += item["price"].get<double>() * item["count"].get<int>();
    return price;
}

double process_batch(const std::string& text) {
    double revenue = 0;
    for (const auto& order : nlohmann::json::parse(text))
        revenue += is_valid_email(order["email"]) ? price_of(order) : 0;
    return revenue;
}

int main(int argc, char** argv) {
    Pool pool(4);
    std::vector<std::future<double>> results(argc > 1 ? std::stoul(argv[1]) : 300);
    int batch = 0;
    for (auto& result : results)
        result = pool.submit([number = ++batch] { return process_batch(make_orders(number)); });
    double revenue = 0;
    for (auto& result : results) revenue += result.get();
    std::cout << "revenue: " << revenue << '\n';
}
