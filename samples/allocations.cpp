// A flame graph of anything that has a stack: here, of the bytes that `new` hands out while an index is built.
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <wick/wick.hpp>

wick::Events allocations{"allocations", "bytes"};

[[gnu::noinline]] void* operator new(std::size_t size) {
    allocations.record(size);
    if (void* memory = std::malloc(size)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

std::string write_page(std::mt19937& random) {
    std::string page;
    for (int word = 0; word < 300; ++word) page += "word" + std::to_string(random() % 2000) + ' ';
    return page;
}

std::vector<std::string> split_words(const std::string& page) {
    std::istringstream text(page);
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(word);
    return words;
}

using Index = std::map<std::string, std::set<int>>;

void index_page(Index& index, int number, const std::string& page) {
    for (const std::string& word : split_words(page)) index[word].insert(number);
}

int main(int argc, char** argv) {
    std::mt19937 random(1);
    Index index;
    for (int number = 0; number < 500; ++number) index_page(index, number, write_page(random));
    std::cout << "Wrote " << allocations.take().save(argc > 1 ? argv[1] : "allocations.svg").string() << '\n';
}
