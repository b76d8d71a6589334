#pragma once
#include "column.cuh"
