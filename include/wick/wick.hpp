#pragma once

// All of wick's core API.

#include <wick/background.hpp>
#include <wick/benchmark_files.hpp>
#include <wick/continuous.hpp>
#include <wick/diff.hpp>
#include <wick/error.hpp>
#include <wick/events.hpp>
#include <wick/pprof.hpp>
#include <wick/profile.hpp>
#include <wick/program.hpp>
#include <wick/read.hpp>
#include <wick/recording.hpp>
#include <wick/step.hpp>
#include <wick/top.hpp>
