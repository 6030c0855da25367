controllers: { resource: '../src/', type: attribute }
