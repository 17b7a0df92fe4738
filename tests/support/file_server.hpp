#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

namespace plait::test {

/// Serves a folder over HTTP on the loopback address, and can fail as real servers do.
class FileServer {
 public:
  enum class Trouble : std::uint8_t { kDrop, kStall };

  explicit FileServer(std::filesystem::path folder);
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;
  ~FileServer();

  [[nodiscard]] std::string url(const std::string& name) const;

  /// The next `times` answers for the file that pass this byte stop there.
  void fail(const std::string& name, std::size_t byte, Trouble trouble, int times);

 private:
  void answer(int connection);

  std::filesystem::path folder_;
  int listener_;
  int port_ = 0;
  std::string troubled_;
  std::size_t troubled_byte_ = 0;
  Trouble trouble_ = Trouble::kDrop;
  std::atomic<int> troubles_left_ = 0;
  std::jthread acceptor_;
};

}  // namespace plait::test
