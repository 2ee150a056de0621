#include "color.glsl"

uniform sampler2D seen;
uniform vec4 fade;

in vec2 uv;
out vec4 p3d_FragColor;

void main() {
    vec3 color = to_srgb(texture(seen, vec2(uv.x, 1.0 - uv.y)).rgb);
    // In sRGB a fade looks even. In linear light it would linger, then drop.
    p3d_FragColor = vec4(mix(color, fade.rgb, fade.a), 1.0);
}
