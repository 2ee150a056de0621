// The layout of `poses` is described in poses.py.
uniform samplerBuffer poses;

#ifdef MORPHED
uniform samplerBuffer morphs;
uniform ivec2 targets;  // the first among the pose's weights, and how many

void morph(int row, inout vec3 point, inout vec3 normal) {
    ivec2 weights = ivec2(texelFetch(poses, row).zw);
    for (int target = 0; target < min(targets.y, weights.y - targets.x); ++target) {
        float weight = texelFetch(poses, weights.x + targets.x + target).x;
        if (weight != 0.0) {
            int at = (gl_VertexID * targets.y + target) * 2;
            point += weight * texelFetch(morphs, at).xyz;
            normal += weight * texelFetch(morphs, at + 1).xyz;
        }
    }
}
#endif

#ifdef SKINNED
in vec4 in_joints;
in vec4 in_weights;

mat4 skin(int row) {
    ivec2 joints = ivec2(texelFetch(poses, row).xy);
    if (joints.y == 0) return mat4(1.0);
    mat3x4 rows = mat3x4(0.0);
    for (int i = 0; i < 4; ++i) {
        int at = joints.x + 3 * clamp(int(in_joints[i]), 0, joints.y - 1);
        rows += in_weights[i] * mat3x4(
            texelFetch(poses, at), texelFetch(poses, at + 1), texelFetch(poses, at + 2));
    }
    return mat4(transpose(rows));
}
#endif
