#include "y4m.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 512 };

static const char *field(const char *line, const char *start) {
    const char *found = strstr(line, start);
    return found ? found + strlen(start) : "";
}

faceaa_status y4m_open(y4m_reader *video, const char *path) {
    char line[LINE_BYTES], *end;
    *video = (y4m_reader){.file = strcmp(path, "-") ? fopen(path, "rb") : stdin};
    if (!video->file) return FACEAA_ERROR_FILE;
    if (!fgets(line, sizeof line, video->file) || strncmp(line, "YUV4MPEG2 ", 10))
        return FACEAA_ERROR_KIND;
    const long width = strtol(field(line, " W"), NULL, 10),
               height = strtol(field(line, " H"), NULL, 10);
    const double frames = strtod(field(line, " F"), &end),
                 seconds = *end == ':' ? strtod(end + 1, NULL) : 0;
    if (width < 1 || height < 1 || !(frames > 0 && seconds > 0)) return FACEAA_ERROR_DAMAGED;
    if (width > FACEAA_MAX_SIDE || height > FACEAA_MAX_SIDE || width * height > FACEAA_MAX_PIXELS)
        return FACEAA_ERROR_LIMIT;

    const char *layout = field(line, " C");
    const int grey = !strncmp(layout, "mono", 4), deep = strstr(line, " C420p1") ||
                                                         strstr(line, " C420p9") ||
                                                         (grey && layout[4] > ' ');
    if (deep || (*layout && !grey && strncmp(layout, "420", 3))) return FACEAA_ERROR_KIND;
    const size_t luma_bytes = (size_t)(width * height),
                 chroma_bytes = grey ? 0 : (size_t)((width + 1) / 2 * ((height + 1) / 2));
    video->frame_bytes = luma_bytes + 2 * chroma_bytes;
    video->frame_seconds = seconds / frames;
    if (!(video->pixels = malloc(video->frame_bytes))) return FACEAA_ERROR_MEMORY;
    video->frame.luma = (faceaa_luma_plane){video->pixels,
                                            width,
                                            (int32_t)width,
                                            (int32_t)height,
                                            8,
                                            !strstr(line, " XCOLORRANGE=FULL"),
                                            0,
                                            0};
    if (!grey) {
        video->frame.cb = video->pixels + luma_bytes;
        video->frame.cr = video->frame.cb + chroma_bytes;
        video->frame.chroma_stride = (width + 1) / 2;
        video->frame.chroma_step = 1;
    }
    return FACEAA_OK;
}

int y4m_next(y4m_reader *video) {
    char line[LINE_BYTES];
    if (!fgets(line, sizeof line, video->file)) return 0;
    if (strncmp(line, "FRAME", 5) ||
        fread(video->pixels, 1, video->frame_bytes, video->file) != video->frame_bytes) {
        video->status = FACEAA_ERROR_DAMAGED;
        return 0;
    }
    const char *time = field(line, " XTIME=");
    video->time = *time ? strtod(time, NULL) : (double)video->frame_count * video->frame_seconds;
    video->frame_count++;
    return 1;
}

void y4m_close(y4m_reader *video) {
    if (video->file) fclose(video->file);
    free(video->pixels);
}
