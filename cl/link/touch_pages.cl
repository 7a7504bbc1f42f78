// Writes a word of each 4 KiB page, which makes a driver do the allocation that it has put off.
kernel void touch_pages(global uint* words, uint pages) {
  const size_t page = get_global_id(0);
  if (page < pages)
    words[page * 1024] = 0;
}
