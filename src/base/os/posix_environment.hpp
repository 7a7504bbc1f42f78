#pragma once

#include <map>
#include <string>
#include <vector>

namespace clsweep::os {

// For a child: the variables that this process started with, and the settings, each as NAME=VALUE.
std::vector<std::string> environment_with(const std::map<std::string, std::string>& settings);

// As exec takes them, with a null pointer at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);

}  // namespace clsweep::os
