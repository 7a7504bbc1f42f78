"""An OpenCV program to capture. It prints a checksum of what it computes."""

import zlib

import cv2
import numpy as np

colour = cv2.UMat(np.random.default_rng(1).integers(0, 256, (120, 160, 3), np.uint8))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
print(cv2.ocl.useOpenCL(), zlib.crc32(cv2.resize(grey, (100, 50)).get()))
