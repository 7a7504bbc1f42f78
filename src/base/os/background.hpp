#pragma once
// For keeping an eye on a program while `run_attached` waits for it.

#include <functional>
#include <stop_token>
#include <thread>

namespace clsweep::os {

// No signal is delivered to it, so `run_attached` may be called beside it.
std::jthread thread_without_signals(std::function<void(const std::stop_token&)> work);

// Also if its parent has yet to learn of it.
bool has_ended(unsigned process);

}  // namespace clsweep::os
