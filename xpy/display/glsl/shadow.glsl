// Walks the lamps' shadow trees. xpy/bsp/shadows/packing.py describes a node and a lamp's frame.

const int MOST_CASTING = 8;  // As in lamps.py.
const float DONE = 1e8;  // After every node.
// Four points of a pixel, a little wider apart than those that multisampling uses.
const vec4 SAMPLES_ACROSS = vec4(-1.0, 3.0, -3.0, 1.0) * 0.16;
const vec4 SAMPLES_UP = vec4(-3.0, -1.0, 1.0, 3.0) * 0.16;

uniform samplerBuffer still_shadows;
uniform samplerBuffer lively_shadows;
// For each lamp that casts: the four columns of its frame, from the head; then where its still
// tree and its lively one begin, or -1.
uniform vec4 casting[MOST_CASTING * 5];

in float rounding;  // how far from its face a position may be, in float32
in float tangent_level;  // each vertex's position along its own normal

// The patch of a surface that a pixel covers.
struct Footprint {
    vec3 middle;
    vec3 across;
    vec3 up;
    vec3 normal;  // of the flat face, on the side that is seen
    float bulge;  // how far above that face the curved surface is, for which it stands
};
Footprint footprint;

float least(vec4 v) {
    return min(min(v.x, v.y), min(v.z, v.w));
}

vec3 no_longer(vec3 v, float most) {
    return v * min(most * inversesqrt(max(dot(v, v), 1e-36)), 1.0);
}

// It takes derivatives, so call it outside any branch.
void find_footprint(vec3 point, vec3 vertex_normal, float side, float angle) {
    vec3 from_eye = point - eye;
    vec3 across = dFdx(point);
    vec3 up = dFdy(point);
    float pixel = angle * length(from_eye);
    vec3 normal = cross(across / pixel, up / pixel);
    normal *= inversesqrt(max(dot(normal, normal), 1e-36));
    footprint.normal = faceforward(normal, from_eye, normal);
    // The trees are exact, so the lift that keeps a face out of its own shadow is too small to see.
    footprint.middle = point + footprint.normal * (0.3 * pixel + rounding);
    footprint.across = no_longer(across, 16.0 * pixel);
    footprint.up = no_longer(up, 16.0 * pixel);
    footprint.bulge = max((tangent_level - dot(point, vertex_normal)) * side, 0.0);
}

// Four points and the eye in a lamp's frame, and what has been found in front of each point.
// Heights over a face are measured along the light, and for a bulb as shares of the way to it.
struct Probe {
    mat4 points;
    vec4 eye;
    float close;  // a few pixels, as a height
    vec4 lowest;  // its height over the face that is nearest the lamp, or 0
    vec4 verdicts;  // 1 for lit, 0 for dark, and less to darken them all
};

// Where a floor runs under a wall, the part of a pixel beyond the wall's face is hidden. To count
// it would draw a bright line along the foot, or a dark one, so the pixel takes the eye's side.
// Only the face nearest the lamp has a say, since which others a tree holds depends on its past.
void meet_face(inout Probe probe, vec4 plane, vec4 heights, bvec4 here) {
    float at_foot = least(-heights) >= 0.0 ? 0.0 : dot(plane, probe.eye) < 0.0 ? -4.0 : 1.0;
    vec4 found = heights * vec4(here);
    vec4 verdicts = at_foot * step(-probe.close, found);
    probe.verdicts = mix(probe.verdicts, verdicts, lessThan(found, probe.lowest));
    probe.lowest = min(probe.lowest, found);
}

// Links only lead forward, so the earliest node that any of the points waits at is the next, and
// points that keep together share every fetch.
void walk(samplerBuffer tree, float root, inout Probe probe) {
    vec4 next = root < 0.0 ? vec4(DONE) : DONE * vec4(lessThan(probe.lowest, vec4(-probe.close)));
    for (float at = least(next); at < DONE; at = least(next)) {
        vec4 node = texelFetch(tree, int(root) + int(at));
        bool is_face = node.w < 0.0;
        vec4 plane = vec4(node.xyz, float(is_face));
        vec4 heights = plane * probe.points;
        bvec4 here = equal(next, vec4(at));
        if (is_face) meet_face(probe, plane, heights, here);
        float skip = floor(node.w);
        float front = node.w > skip ? at + 1.0 : DONE;
        float back = skip > 0.0 ? at + skip : DONE;
        bvec4 behind = lessThan(heights, vec4(is_face ? -probe.close : 0.0));
        next = mix(next, mix(vec4(front), vec4(back), behind), here);
    }
}

// The share of the footprint that a lamp reaches.
float unshadowed(int slot, vec3 toward) {
    int first = slot * 5;
    mat4 frame = mat4(casting[first], casting[first + 1], casting[first + 2], casting[first + 3]);
    // A facet that is turned from the lamp would darken all at once, where its curve is still lit.
    float turned = 1.0 - smoothstep(0.0, 0.15, dot(footprint.normal, toward));
    vec4 middle = frame * vec4(footprint.middle + footprint.normal * footprint.bulge * turned, 1.0);
    mat4 points = mat4(middle, middle, middle, middle);
    points += outerProduct(frame * vec4(footprint.across, 0.0), SAMPLES_ACROSS);
    points += outerProduct(frame * vec4(footprint.up, 0.0), SAMPLES_UP);
    float close = 8.0 * (length(footprint.across) + length(footprint.up));
    bool is_bulb = frame[2].z > 0.0;
    close /= is_bulb ? length(middle.xyz) : 1.0;
    Probe probe = Probe(points, frame * vec4(eye, 1.0), close, vec4(0.0), vec4(1.0));
    walk(still_shadows, casting[first + 4].x, probe);
    walk(lively_shadows, casting[first + 4].y, probe);
    return max(dot(probe.verdicts, vec4(0.25)), 0.0);
}
