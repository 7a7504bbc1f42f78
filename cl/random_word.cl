// As `random_word` of src/measure/random_word.hpp.
uint random_word(uint index, uint seed) {
  uint word = index * 0x9E3779B1U + seed;
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
}
