extern "C" void print_name();

int main() { print_name(); }
