// Profiles a whole run. Without the first line of main, `WICK_OUTPUT=primes.svg ./sample_until_exit` does the same.
#include <iostream>
#include <vector>

#include <wick/wick.hpp>

bool is_prime(unsigned number) {
    for (unsigned divisor = 2; divisor * divisor <= number; ++divisor) {
        if (number % divisor == 0) return false;
    }
    return true;
}

int count_by_division(unsigned limit) {
    int primes = 0;
    for (unsigned number = 2; number < limit; ++number) primes += is_prime(number) ? 1 : 0;
    return primes;
}

int count_by_sieve(unsigned limit) {
    std::vector<bool> composite(limit);
    int primes = 0;
    for (std::size_t number = 2; number < limit; ++number) {
        if (composite[number]) continue;
        ++primes;
        for (std::size_t multiple = number * number; multiple < limit; multiple += number) composite[multiple] = true;
    }
    return primes;
}

int main() {
    wick::profile_until_exit("primes.svg");
    std::cout << count_by_division(3'000'000) << " primes by division, " << count_by_sieve(30'000'000) << " by sieve\n";
}
