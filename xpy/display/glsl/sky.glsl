#include "color.glsl"

const float PI = 3.14159265;
const float GRADIENT = 1.0;
const float PANORAMA = 2.0;

uniform vec4 zenith;  // sRGB, and the kind of sky
uniform vec3 horizon;  // sRGB
uniform sampler2D panorama;

// The angle that a pixel covers. Derivatives are undefined in a branch, so call this outside one.
float pixel_angle(vec3 direction) {
    return max(length(dFdx(direction)), length(dFdy(direction)));
}

// The sky's linear colour in a direction, blurred over an angle.
vec3 sky(vec3 direction, float blur) {
    if (zenith.w == PANORAMA) {
        float longitude = atan(direction.x, direction.y + 1e-20);
        vec2 uv = vec2(0.5 + longitude / (2.0 * PI), acos(clamp(direction.z, -1.0, 1.0)) / PI);
        // The level comes from the angle, because the derivative of uv leaps at the seam.
        float texels = blur * float(textureSize(panorama, 0).y) / PI;
        return textureLod(panorama, uv, log2(max(texels, 1.0))).rgb;
    }
    // Most of the change is low in the sky, where people look.
    float low = 1.0 - clamp(direction.z, 0.0, 1.0);
    vec3 color = mix(zenith.rgb, horizon, low * low * low);
    return to_linear(zenith.w == GRADIENT ? color + dither() : color);
}
