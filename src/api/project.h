// Opening a project: project.c reads its files, and saved_objects.c what its graph holds.
#pragma once

#include "api/handles.h"
#include "formats/project_xml.h"
#include "vm/project.h"

// One of the project's XML files.
typedef struct {
    const char *path;
    Text text;
    const Element *root; // null if the file is missing or damaged
} Document;

// A place for a message. It makes a source of that one line, as the whole text is not kept.
Pos document_pos(XylemModel *model, const Document *document, size_t offset);

// An item of the project, and the id of the node of the graph that holds it.
typedef struct {
    size_t item;
    const char *id;
} SavedItem;

typedef VEC(SavedItem) SavedItems;

// Compiles a class into the model that makes these items, and the nodes beside the RGGRoot.
void compile_saved_objects(XylemModel *model, Project *project, const Document *graph,
                           const SavedItems *items);
