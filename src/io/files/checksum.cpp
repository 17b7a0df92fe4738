#include "src/io/files/checksum.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "src/io/hts/handles.hpp"

namespace plait::files {

std::optional<std::string> md5_of_file(const std::string& path) {
  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored)) return {};
  const std::unique_ptr<hts_md5_context, hts::Releaser<hts_md5_destroy>> md5(hts_md5_init());
  if (!md5) throw std::bad_alloc();
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 18);
  while (file) {
    file.read(buffer.data(), std::ssize(buffer));
    hts_md5_update(md5.get(), buffer.data(), file.gcount());
  }
  if (file.bad() || !file.eof()) hts::fail_to_read(path, "Check that the whole file can be read");
  std::array<unsigned char, 16> digest{};
  std::array<char, 33> digits{};
  hts_md5_final(digest.data(), md5.get());
  hts_md5_hex(digits.data(), digest.data());
  return digits.data();
}

std::array<unsigned char, 16> md5_of(std::string_view text) {
  const std::unique_ptr<hts_md5_context, hts::Releaser<hts_md5_destroy>> md5(hts_md5_init());
  if (!md5) throw std::bad_alloc();
  hts_md5_update(md5.get(), text.data(), text.size());
  std::array<unsigned char, 16> digest{};
  hts_md5_final(digest.data(), md5.get());
  return digest;
}

std::string htslib_version() { return hts_version(); }

bool htslib_is_at_least(int major, int minor) {
  std::pair<int, int> loaded;
  char dot = 0;
  std::istringstream(htslib_version()) >> loaded.first >> dot >> loaded.second;
  return loaded >= std::pair(major, minor);
}

}  // namespace plait::files
