// A Windows program that stands in for the Linux program of its own name, such as clang, which Wine can start
// but not wait for. The words and streams go through files in RELAY_FOLDER, a Linux path. If RELAY_TEXT names
// the program, its lines end as in a Windows program's text.

#include <fcntl.h>
#include <io.h>
#include <process.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>

int wmain(int count, wchar_t** words) {
  namespace fs = std::filesystem;
  const std::string name = fs::path{words[0]}.stem().string();
  const std::string folder = std::string{std::getenv("RELAY_FOLDER")} + "/" + std::to_string(_getpid()) +
                             "-" +
                             std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  fs::create_directories(folder);
  _setmode(0, _O_BINARY);
  _setmode(1, name == std::getenv("RELAY_TEXT") ? _O_TEXT : _O_BINARY);
  std::ofstream{folder + "/in", std::ios::binary} << std::cin.rdbuf();
  {
    std::ofstream list{folder + "/words", std::ios::binary};
    for (int i = 1; i < count; ++i)
      list << fs::path{words[i]}.string() << '\0';
  }
  std::ofstream{folder + "/run", std::ios::binary} << "cd " << folder << "; xargs -0 -a words /usr/bin/"
                                                   << name
                                                   << " <in >out 2>errors; echo $? >part; mv part status\n";
  _spawnl(_P_NOWAIT, "/bin/sh", "sh", (folder + "/run").c_str(), nullptr);
  while (!fs::exists(folder + "/status"))
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  std::cout << std::ifstream{folder + "/out", std::ios::binary}.rdbuf();
  std::cerr << std::ifstream{folder + "/errors", std::ios::binary}.rdbuf();
  int status = 0;
  std::ifstream{folder + "/status"} >> status;
  return status;
}
