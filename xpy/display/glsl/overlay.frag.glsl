uniform sampler2D image;

in vec2 uv;
out vec4 p3d_FragColor;

void main() {
    p3d_FragColor = texelFetch(image, ivec2(uv * vec2(textureSize(image, 0))), 0);
}
