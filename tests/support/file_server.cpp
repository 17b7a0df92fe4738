#include "tests/support/file_server.hpp"

#include <netinet/in.h>
#include <spdlog/fmt/fmt.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "tests/support/environment.hpp"

namespace plait::test {

FileServer::FileServer(std::filesystem::path folder)
    : folder_(std::move(folder)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (listener_ < 0 || bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0)
    throw std::runtime_error("cannot listen on the loopback address");
  port_ = ntohs(address.sin_port);
  acceptor_ = std::jthread([this] {
    std::vector<std::jthread> answers;
    for (int connection = 0; (connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      answers.emplace_back([this, connection] {
        answer(connection);
        close(connection);
      });
    }
  });
}

FileServer::~FileServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

std::string FileServer::url(const std::string& name) const {
  return fmt::format("http://127.0.0.1:{}/{}", port_, name);
}

void FileServer::fail(const std::string& name, std::size_t byte, Trouble trouble, int times) {
  troubled_ = name;
  troubled_byte_ = byte;
  trouble_ = trouble;
  troubles_left_ = times;
}

void FileServer::answer(int connection) {
  std::array<char, 4096> bytes{};
  const auto receive = [&] { return recv(connection, bytes.data(), bytes.size(), 0); };
  const auto say = [&](std::string_view text) { send(connection, text.data(), text.size(), MSG_NOSIGNAL); };
  std::string request;
  while (!request.ends_with("\r\n\r\n")) {
    const ssize_t count = receive();
    if (count <= 0) return;
    request.append(bytes.data(), count);
  }
  const std::size_t start = request.find('/') + 1;
  const std::string name = request.substr(start, request.find_first_of(" ?", start) - start);
  if (!fs::is_regular_file(folder_ / name)) {
    say("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    return;
  }
  const std::string content = read_file(folder_ / name);
  const std::size_t range = request.find("bytes=");
  const std::size_t first = range == std::string::npos ? 0 : std::stoul(request.substr(range + 6));
  if (first >= content.size()) {
    say("HTTP/1.1 416 Range Not Satisfiable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    return;
  }
  say(range == std::string::npos ? "HTTP/1.1 200 OK\r\n"
                                 : fmt::format("HTTP/1.1 206 Partial Content\r\nContent-Range: bytes {}-{}/{}\r\n",
                                               first, content.size() - 1, content.size()));
  say(fmt::format("Content-Length: {}\r\nConnection: close\r\n\r\n", content.size() - first));
  const bool fails = name == troubled_ && first <= troubled_byte_ && troubles_left_-- > 0;
  say(std::string_view(content).substr(first, fails ? troubled_byte_ - first : content.size()));
  // The client never says more, so this lasts until it goes.
  if (fails && trouble_ == Trouble::kStall) receive();
}

}  // namespace plait::test
