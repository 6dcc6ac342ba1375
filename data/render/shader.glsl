// One source for every program: studio.py defines the stage and the material.
#ifdef VERTEX
#define PASS out
#else
#define PASS in
#endif
uniform vec3 eye;  // where the viewer is, in the world
#ifndef DEPTH
PASS vec3 P, N, R, C, S;  // world position, normal, rest position, colour, shadow-map position
PASS vec4 X;              // the material's own
PASS vec3 ambient;
PASS vec2 UV;
uniform sampler2DShadow shadow;
uniform vec3 key, key_colour;
uniform float softness, gloss;

float sunlit(float bias) {
    vec3 s = S - vec3(0, 0, bias + 0.5 * softness), a = vec3(softness, 0.4 * softness, 0);
    vec3 b = vec3(-a.y, a.x, 0);
    return 0.25 * (texture(shadow, s + a) + texture(shadow, s - a) + texture(shadow, s + b) + texture(shadow, s - b));
}
#endif

#ifdef VERTEX
in vec3 position, normal, rest, colour;
in vec4 extra, sky;
in float turn;
uniform mat4 view, sun;
uniform mat3 body;
uniform vec3 neck, twist, place, sky_colour, sky_slope, fill, fill_colour;

vec3 turned(vec3 v) {  // Rodrigues' formula, for this vertex's share of the head's rotation
    float angle = length(twist) + 1e-9;
    vec3 axis = twist / angle;
    return body * (mix(axis * dot(axis, v), v, cos(angle * turn)) + cross(axis, v) * sin(angle * turn));
}

void main() {
    vec3 p = turned(position - neck) + place, n = turned(normal);
#ifdef hair
    p += extra.x * normalize(cross(n, eye - p));
#endif
    gl_Position = view * vec4(p, 1);
#ifndef DEPTH
    vec3 open = turned(sky.xyz);
    P = p; N = n; R = rest; C = colour; X = extra;
    S = (sun * vec4(p + 0.06 * open, 1)).xyz * 0.5 + 0.5;
    ambient = sky_colour * max(sky.w + dot(open, sky_slope), 0.0)
            + fill_colour * max(0.15 * sky.w + 1.3 * dot(open, fill), 0.0);
    vec3 d = rest - vec3(0, 7.45, 0.45);
    UV = vec2(atan(d.x, d.z), d.y > 0.0 ? atan(d.y, length(d.xz)) : d.y);
#ifdef hair
    // Locks overlap many deep, so they are lit here and not at each pixel. Kajiya and Kay: a fibre
    // shines where it lies across the half vector. That sheen travels in `ambient`.
    float across = dot(n, normalize(key + normalize(eye - p))) + 0.3 * (extra.z - 0.5);
    vec3 direct = key_colour * max(0.7 * dot(normalize(open), key) + 0.3, 0.0) * (0.3 + 0.7 * sunlit(0.006));
    C = colour * (ambient + direct);
    ambient = (0.03 + 0.35 * colour) * direct * gloss / (1.0 + 30.0 * across * across);
#endif
#endif
}

#elif defined(DEPTH)
void main() {}

#else
out vec4 pixel;
uniform sampler2D noise;  // pores, mottling, freckles, streaks
uniform vec3 hair_colour, cloth, iris, gaze;
uniform vec4 brow;   // height, arch, thickness, strength
uniform vec4 grain;  // offset in the noise (2), freckles, wrinkles
uniform vec2 stripes;
uniform float density;
uniform sampler2D portrait;  // a photograph's colour over its skin's, and its opacity
uniform vec3 tone;

vec3 photographed(vec3 albedo) {
    vec4 photo = texture(portrait, (R.xy - vec2(-1, 6)) / 2.0);
    return mix(albedo, tone * photo.rgb, photo.a * smoothstep(0.6, 1.0, R.z));
}

vec3 shade(vec3 albedo, vec3 n, float shine, float tight, vec3 wrap) {
    vec3 v = normalize(eye - P);
    float facing = dot(n, key), h = max(dot(n, normalize(key + v)), 0.0);
    float edge = 1.0 - abs(dot(n, v)), lobe = h / (tight - tight * h + h);
    vec3 direct = albedo * max((facing + wrap) / (1.0 + wrap), 0.0) + shine * lobe * lobe * clamp(4.0 * facing, 0.0, 1.0);
    return direct * key_colour * sunlit(0.002) + ambient * (albedo + shine * (0.08 + edge * edge * edge));
}

void main() {
    vec3 n = normalize(N), light;
    float alpha = 1.0;
#if defined(skin)
    vec4 t = texture(noise, UV * 0.4 + grain.xy) - 0.5;
    float x = abs(R.x), front = step(1.0, R.z);
    vec3 albedo = C * (1.0 + 0.32 * t.r + t.g * vec3(0.26, 0.38, 0.4)) * (1.0 - grain.z * (t.b + 0.5) * vec3(0.6, 0.72, 0.78));
    // Lines across the forehead, under the eyes and from nose to mouth deepen with age.
    float fold = (x - 0.19 - 0.55 * (6.9 - R.y) + 0.5 * (6.9 - R.y) * (6.9 - R.y)) * 45.0;
    float bag = (R.y - 7.15 - 2.0 * (x - 0.33) * (x - 0.33)) * 60.0;
    float lines = max(0.0, sin(R.y * 60.0 + 3.0 * t.g + 5.0 * x * x) - 0.4) * max(0.0, 1.0 - abs(R.y - 7.76) * 5.0)
                + max(0.0, 1.0 - abs(R.y - 6.76) * 5.0) / (1.0 + fold * fold) * 1.3
                + max(0.0, 1.0 - abs(x - 0.3) * 6.0) / (1.0 + bag * bag);
    albedo *= 1.0 - (0.06 + 0.36 * grain.w) * lines * front;
    float along = (x - 0.08) / 0.5, arch = (along - 0.6) / (along < 0.6 ? 0.6 : 0.36);
    float off = abs(R.y - brow.x + brow.y * (arch * arch - 0.6)) / (brow.z * (1.15 - 0.7 * along * along));
    float brows = smoothstep(1.5, 0.2, off + 0.9 * t.r) * smoothstep(-0.08, 0.14, along) * smoothstep(1.05, 0.85, along);
    albedo = mix(albedo, min(hair_colour * 0.4, C * 0.2), brows * brow.w * front);
    albedo = photographed(albedo);
    float scalp = smoothstep(-0.05, 0.07, X.x + 0.12 * t.a + 0.04 * t.g) * density;
    float fur = max(scalp, clamp(X.y * (1.05 + 2.0 * t.r * (1.2 - X.y)), 0.0, 1.0));
    albedo = mix(albedo, hair_colour * (0.55 + 0.6 * t.a * scalp + (1.4 - 0.9 * scalp) * t.r), fur);
    float shirt = smoothstep(-0.006, 0.006, X.z);
    float band = stripes.y > 0.0 ? smoothstep(-0.2, 0.2, sin(R.y * stripes.y)) * stripes.x : 0.0;
    float hem = smoothstep(0.02, 0.0, abs(X.z - 0.1));
    albedo *= 1.0 - 0.4 * smoothstep(-0.06, 0.0, X.z);
    albedo = mix(albedo, cloth * (1.0 - 0.8 * band) * (1.0 + 0.15 * t.r - 0.25 * hem), shirt);
    n = normalize(n + vec3(t.r, t.g, 0) * 0.1);
    n.x += shirt * 0.13 * sin(R.x * 9.0 + 2.5 * sin(R.y * 2.0 + R.x * 3.0)) * min(X.z, 1.0);
    float shine = 0.075 * gloss * (1.0 + X.w + t.r) * (1.0 - 0.9 * max(max(fur, brows * front), shirt));
    albedo *= mix(vec3(1), vec3(1.08, 0.9, 0.84), (1.0 - shirt) * smoothstep(0.6, -0.1, dot(n, key)));
    light = shade(albedo, n, shine, 12.0, mix(vec3(0.28, 0.14, 0.1), vec3(0.15), shirt));
#elif defined(eye_ball)
    vec3 d = normalize(R - vec3(sign(R.x) * 0.308, 7.284, 1.245));
    float r = length(d - gaze), fibres = texture(noise, (d.xy - gaze.xy) * 0.1).r;
    vec3 albedo = iris * (0.5 + fibres) * smoothstep(0.13, 0.18, r) * smoothstep(0.47, 0.3, r);
    albedo = mix(albedo, mix(vec3(0.5, 0.45, 0.41), vec3(0.4, 0.24, 0.21), d.x * d.x), smoothstep(0.39, 0.44, r));
    albedo = photographed(albedo);
    light = shade(albedo * smoothstep(0.55, 0.0, d.y), n, 0.0, 1.0, vec3(0.4)) + 0.25 * albedo * ambient;
    light += smoothstep(0.992, 0.997, dot(n, normalize(key + 2.0 * normalize(eye - P)))) * (key_colour * 0.5 + ambient);
#elif defined(lash)
    alpha = smoothstep(0.075, 0.025, length(R - vec3(sign(R.x) * 0.308, 7.284, 1.245)) - 0.165);
    alpha *= 0.8 + 0.2 * sin(R.x * 420.0);
    light = 0.012 * ambient;
#elif defined(teeth)
    float gap = 0.75 + 0.25 * smoothstep(0.0, 0.35, abs(sin(R.x * 42.0)));
    light = shade(vec3(0.7, 0.65, 0.55) * gap, n, 0.1, 30.0, vec3(0.5));
    light = (light + 0.12 * key_colour * gap) * smoothstep(1.15, 1.5, R.z);
#elif defined(hair)
    float streak = texture(noise, vec2(X.z + 0.009 * X.w, 7.0 * X.z + 0.06 * X.y)).a;
    alpha = clamp(3.0 * (streak + 0.55 - 0.75 * X.w * X.w - 0.9 * X.y * X.y * X.y), 0.0, 1.0) * smoothstep(0.0, 0.06, X.y + 0.1 * streak - 0.05);
    if (alpha < 0.4) discard;
    light = C * (0.45 + 1.1 * streak) + ambient * streak;
#elif defined(lens)
    vec3 v = normalize(eye - P);
    float glint = smoothstep(0.985, 0.998, abs(dot(n, normalize(key + v))));
    alpha = X.x + 0.25 * glint * (1.0 - X.x);
    light = mix(0.4 * ambient, C, smoothstep(0.2, 0.6, X.x)) + 0.6 * glint * key_colour;
#else
    float weave = texture(noise, UV * 0.4).r - 0.5;
    light = shade(C * (1.0 + 0.25 * X.y * weave), faceforward(n, P - eye, n), X.x, 40.0, vec3(0.2));
#endif
    light = max(light, 0.0);
    pixel = vec4(pow(light * inversesqrt(sqrt(1.0 + light * light * light * light)), vec3(1.0 / 2.2)), 1) * alpha;
}
#endif
