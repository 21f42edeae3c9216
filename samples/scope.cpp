// One line profiles a block: this counts the words of a made-up book, and draws where the time went.
#include <algorithm>
#include <cctype>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <wick/wick.hpp>

using Counts = std::map<std::string, int>;

std::string make_word(std::mt19937& random) {
    std::geometric_distribution<int> letter(0.3);
    std::string word(2 + random() % 5, ' ');
    for (char& character : word) character = static_cast<char>('A' + letter(random) % 26);
    return word;
}

std::string write_book(int words) {
    std::mt19937 random(1);
    std::string book;
    for (int written = 0; written < words; ++written) book += make_word(random) + ' ';
    return book;
}

std::string lower_case(std::string word) {
    for (char& character : word) character = static_cast<char>(std::tolower(character));
    return word;
}

std::vector<std::string> split_words(const std::string& book) {
    std::istringstream text(book);
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(lower_case(word));
    return words;
}

Counts count_words(const std::vector<std::string>& words) {
    Counts counts;
    for (const std::string& word : words) ++counts[word];
    return counts;
}

std::string median_word(std::vector<std::string> words) {
    std::sort(words.begin(), words.end());
    return words[words.size() / 2];
}

void analyse_book(const std::string& book) {
    const std::vector<std::string> words = split_words(book);
    std::cout << count_words(words).size() << " different words; the median is \"" << median_word(words) << "\"\n";
}

int main(int argc, char** argv) {
    const wick::Profile profile{argc > 1 ? argv[1] : "words.svg"};
    analyse_book(write_book(3'000'000));
}
