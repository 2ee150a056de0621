uniform mat4 to_ray;

in vec4 p3d_Vertex;
out vec3 ray;

void main() {
    ray = (to_ray * p3d_Vertex).xyz;
    gl_Position = vec4(p3d_Vertex.xy * 2.0 - 1.0, 1.0, 1.0);
}
