function file = llptx_mex(varargin)
%LLPTX_MEX Build a MEX file from CUDA, C, C++ and OpenMP sources.
%   llptx_mex blur.cu -lcufft -lfftw3 -lblas
%   file = llptx_mex('my sources/blur.cu', '-outdir', 'bin', {'-lcufft', '-lfftw3'})
%
%   Runs "llptx mex" for the MATLAB or Octave that calls it. Each argument is a
%   text or a list of texts, and each text is one word, whatever it holds.
%   "llptx_mex --help" lists the options. FILE is the path of the MEX file.
%
%   A failed build raises the error llptx:mex:failed, with the compiler's messages.

    words = flattened(varargin);
    is_silent = strcmp(words, '-silent');
    [status, output] = run_llptx([{interpreter_option()}, words(~is_silent)]);
    if status ~= 0
        error('llptx:mex:failed', '%s', strtrim(output));
    end

    [built, summary] = regexp(output, '^Built ''(.*)'' for [^\n]*\n', ...
                              'tokens', 'match', 'once', 'lineanchors');
    if isempty(built)
        built = {''};
    else
        unload(built{1});
        if any(is_silent)
            output = strrep(output, summary, '');
        end
    end
    fprintf('%s', output);
    if nargout > 0
        file = built{1};
    end
end

function words = flattened(values)
    words = {};
    for i = 1:numel(values)
        value = values{i};
        if iscell(value)
            more = flattened(value);
        elseif isa(value, 'string')
            more = cellstr(value);
        elseif ischar(value) && size(value, 1) <= 1
            more = {value};
        elseif isempty(value)
            more = {};
        else
            error('llptx:mex:argument', 'llptx_mex takes text, not a %s array', class(value));
        end
        words = [words, reshape(more, 1, [])]; %#ok<AGROW>
    end
end

function answer = is_octave()
    answer = exist('OCTAVE_VERSION', 'builtin') ~= 0;
end

function option = interpreter_option()
    if ~is_octave()
        option = ['--matlab=', matlabroot()];
        return
    end
    % This name tells it from other versions in the same folder.
    place = fullfile(OCTAVE_HOME(), 'bin', ['octave-', OCTAVE_VERSION()]);
    if ~exist(place, 'file')
        place = OCTAVE_HOME();
    end
    option = ['--octave=', place];
end

% The one of the tree that holds this file, else the one on PATH.
function program = llptx_program()
    prefix = fileparts(fileparts(fileparts(fileparts(mfilename('fullpath')))));
    program = fullfile(prefix, 'bin', 'llptx');
    if ~exist(program, 'file')
        program = 'llptx';
    end
end

% system() starts a shell. It gets a fixed command, and the words go by in a file.
function [status, output] = run_llptx(words)
    list = tempname();
    [stream, reason] = fopen(list, 'w');
    if stream < 0
        error('llptx:mex:failed', 'cannot write %s: %s', list, reason);
    end
    remover = onCleanup(@() delete(list));
    escaped = strrep(strrep(words, '\', '\\'), '"', '\"');
    fprintf(stream, '"%s"\n', escaped{:});
    fclose(stream);

    setenv('LLPTX_MEX_PROGRAM', llptx_program());
    setenv('LLPTX_MEX_WORDS', list);
    command = 'env NO_COLOR=1 "$LLPTX_MEX_PROGRAM" mex "@$LLPTX_MEX_WORDS" < /dev/null';
    if is_octave()
        % MATLAB collects both streams itself, and its shell may be csh.
        command = [command, ' 2>&1'];
    end
    [status, output] = system(command);
end

% Makes the next call load the new file.
function unload(file)
    [~, name] = fileparts(file);
    clear_function(name);
    rehash();
end

% It has no variable that the function's name could stand for.
function clear_function(varargin)
    clear(varargin{1});
end
