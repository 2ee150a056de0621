uniform vec4 box;  // left, top, width and height, as shares of the picture

in vec4 p3d_Vertex;
out vec2 uv;  // from the top left

void main() {
    uv = p3d_Vertex.xy;
    vec2 place = box.xy + box.zw * uv;
    gl_Position = vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0);
}
