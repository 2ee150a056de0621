#include "sky.glsl"

in vec3 ray;
out vec4 p3d_FragColor;

void main() {
    vec3 direction = normalize(ray);
    p3d_FragColor = vec4(sky(direction, pixel_angle(direction)), 1.0);
}
