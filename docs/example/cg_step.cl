// One step of conjugate gradients: x += alpha p, r -= alpha q, and each group's part of the sum of r squared.
kernel void cg_step(global float* x, global float* r, global const float* p, global const float* q, float alpha,
                    uint n, global float* part, local float* tree) {
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    x[i] += alpha * p[i];
    const float residual = r[i] - alpha * q[i];
    r[i] = residual;
    sum += residual * residual;
  }
  const uint me = get_local_id(0);
  tree[me] = sum;
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < reach)
      tree[me] += tree[me + reach];
  }
  if (me == 0)
    part[get_group_id(0)] = tree[0];
}
